package dev.idempotent.compatibility.release;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.List;
import java.util.function.UnaryOperator;

/** Each kind of caller that the library tells apart. */
enum Caller {
  PRINCIPAL(":user=buyer:"),
  AUTHORIZATION_HEADER(":authorization="),
  SESSION(":session="),
  ADDRESS(":address="),
  NAMED_BY_RESOLVER(":desk%3A7:"),
  OF_TENANT("idem:eu%3A50%25:");

  /** How it shows in a key that the release makes from {@code caller}. */
  final String inReleasedKey;

  Caller(String inReleasedKey) {
    this.inReleasedKey = inReleasedKey;
  }

  static List<Caller> of(Setup setup) {
    return switch (setup) {
      case PLAIN, WEBFLUX -> List.of(PRINCIPAL, AUTHORIZATION_HEADER, SESSION, ADDRESS);
      case RESOLVER -> List.of(NAMED_BY_RESOLVER);
      case TENANTS -> List.of(OF_TENANT);
      case JDBC -> List.of(PRINCIPAL);
    };
  }

  /** Returns what makes a request this caller's. A session is shared by both versions. */
  UnaryOperator<Request> signIn(Instance instance) {
    return switch (this) {
      case PRINCIPAL -> header("Authorization", basic());
      case AUTHORIZATION_HEADER -> header("Authorization", "Bearer opaque");
      case SESSION -> header("Cookie", startSession(instance));
      case ADDRESS -> request -> request;
      case NAMED_BY_RESOLVER -> header("X-Clerk", "desk:7");
      case OF_TENANT ->
          request -> request.with("X-Tenant", "eu:50%").with("Authorization", basic());
    };
  }

  private static UnaryOperator<Request> header(String name, String value) {
    return request -> request.with(name, value);
  }

  private static String basic() {
    String credentials = Deployment.USER + ":" + Deployment.PASSWORD;
    return "Basic " + Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8));
  }

  private static String startSession(Instance instance) {
    String cookie = instance.send(Request.get("/session")).header("Set-Cookie").orElseThrow();
    return cookie.substring(0, cookie.indexOf(';'));
  }
}
