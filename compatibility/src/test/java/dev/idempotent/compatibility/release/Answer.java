package dev.idempotent.compatibility.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpHeaders;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An instance's response. */
record Answer(int status, HttpHeaders headers, String body) {
  private static final Pattern CODE = Pattern.compile("\"code\"\\s*:\\s*\"(\\w+)\"");

  /** The library's error code, or else the status. */
  String outcome() {
    Matcher code = CODE.matcher(body);
    return code.find() ? code.group(1) : String.valueOf(status);
  }

  Optional<String> header(String name) {
    return headers.firstValue(name);
  }

  Answer assertSuccess() {
    assertThat(status).as(body).isBetween(200, 201);
    return this;
  }
}
