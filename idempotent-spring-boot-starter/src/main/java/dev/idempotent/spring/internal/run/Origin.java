package dev.idempotent.spring.internal.run;

import dev.idempotent.spring.CallContext;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.util.LinkedCaseInsensitiveMap;

/**
 * Where a call comes from: a thread, a servlet request, an exchange or a message. Each part is read
 * only when it is asked for, since most calls need none.
 */
public record Origin(
    Supplier<@Nullable String> user,
    Function<String, @Nullable String> headers,
    Function<String, @Nullable Object> attributes,
    Supplier<@Nullable String> session,
    Supplier<@Nullable String> remoteAddress,
    Supplier<@Nullable String> line,
    Supplier<Locale> language)
    implements CallContext {

  /** What any thread knows without a request: Spring Security's principal, and its locale. */
  public static final Origin THREAD =
      new Origin(
          Principals::onThread,
          name -> null,
          name -> null,
          () -> null,
          () -> null,
          () -> null,
          LocaleContextHolder::getLocale);

  /** Finds the origin of the call on this thread. */
  interface Source {
    Origin current();
  }

  public Origin withHeaders(Function<String, @Nullable String> other) {
    return new Origin(user, other, attributes, session, remoteAddress, line, language);
  }

  /** Returns this with a principal that goes first, and with further attributes. */
  Origin overlaid(@Nullable String name, Function<String, @Nullable Object> further) {
    return new Origin(
        name == null ? user : fixed(name),
        headers,
        key -> Optional.ofNullable(attribute(key)).orElseGet(() -> further.apply(key)),
        session,
        remoteAddress,
        line,
        language);
  }

  /** Returns this caller as an earlier request showed it, before it had a session. */
  public Origin beforeSession() {
    return new Origin(user, headers, attributes, () -> null, remoteAddress, () -> null, language);
  }

  /** Returns what this says now, for any thread and time. A servlet request is recycled. */
  Origin copy() {
    Map<String, String> allHeaders = new LinkedCaseInsensitiveMap<>(Locale.ROOT);
    Map<String, Object> allAttributes = new HashMap<>();
    if (Threads.servesRequest()) {
      ServletRequests.copyTo(allHeaders, allAttributes);
    }
    Locale locale = locale();
    return new Origin(
        fixed(principal()),
        allHeaders::get,
        allAttributes::get,
        fixed(sessionId()),
        fixed(address()),
        fixed(requestLine()),
        () -> locale);
  }

  private static Supplier<@Nullable String> fixed(@Nullable String value) {
    return () -> value;
  }

  @Override
  public @Nullable String principal() {
    return user.get();
  }

  @Override
  public @Nullable String header(String name) {
    return headers.apply(name);
  }

  @Override
  public @Nullable Object attribute(String name) {
    return attributes.apply(name);
  }

  @Override
  public @Nullable String sessionId() {
    return session.get();
  }

  @Override
  public @Nullable String address() {
    return remoteAddress.get();
  }

  @Override
  public @Nullable String requestLine() {
    return line.get();
  }

  @Override
  public Locale locale() {
    return language.get();
  }
}
