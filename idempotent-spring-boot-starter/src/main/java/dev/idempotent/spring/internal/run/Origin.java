package dev.idempotent.spring.internal.run;

import dev.idempotent.spring.internal.key.Visitor;
import dev.idempotent.spring.internal.policy.SentRequest;
import java.security.Principal;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.util.LinkedCaseInsensitiveMap;
import org.springframework.util.function.SingletonSupplier;

/**
 * Where a call comes from: a thread, a servlet request, an exchange or a message. Each part is read
 * only when it is asked for, since most calls need none.
 */
public record Origin(
    Supplier<@Nullable Principal> signedIn,
    Supplier<Collection<String>> names,
    Function<String, @Nullable String> headers,
    Function<String, @Nullable Object> attributes,
    Supplier<@Nullable Session> session,
    Supplier<@Nullable String> remoteAddress,
    Supplier<@Nullable String> line,
    Supplier<Locale> language)
    implements Visitor {

  /** What any thread knows without a request: Spring Security's principal, and its locale. */
  public static final Origin THREAD =
      new Origin(
          Principals::onThread,
          List::of,
          name -> null,
          name -> null,
          () -> null,
          () -> null,
          () -> null,
          LocaleContextHolder::getLocale);

  /** The origin of the coroutine that runs on this thread. It goes before the thread's own. */
  static final ThreadLocal<@Nullable Origin> CARRIED = new ThreadLocal<>();

  /** Finds the origin of the call on this thread. */
  interface Source {
    Origin current();
  }

  /** A session that the request came with. */
  record Session(String id, Instant began) {}

  /** Returns an origin that is looked up when a part of it is first read. */
  static Origin lazy(Supplier<Origin> lookUp) {
    SingletonSupplier<Origin> found = SingletonSupplier.of(lookUp);
    return new Origin(
        () -> found.obtain().user(),
        () -> found.obtain().headerNames(),
        name -> found.obtain().header(name),
        name -> found.obtain().attribute(name),
        () -> found.obtain().session.get(),
        () -> found.obtain().address(),
        () -> found.obtain().requestLine(),
        () -> found.obtain().locale());
  }

  public Origin withHeaders(Function<String, @Nullable String> other) {
    return new Origin(signedIn, names, other, attributes, session, remoteAddress, line, language);
  }

  /** Returns this with a principal that goes first, and with further attributes. */
  Origin overlaid(@Nullable Principal other, Function<String, @Nullable Object> further) {
    return new Origin(
        other == null ? signedIn : fixed(other),
        names,
        headers,
        key -> Optional.ofNullable(attribute(key)).orElseGet(() -> further.apply(key)),
        session,
        remoteAddress,
        line,
        language);
  }

  /** Returns this with the fingerprint of its {@link SentRequest}. */
  Origin withSent(@Nullable String fingerprint) {
    return overlaid(null, key -> key.equals(SentRequest.ATTRIBUTE) ? fingerprint : null);
  }

  @Override
  public Origin beforeSession() {
    return new Origin(
        signedIn, names, headers, attributes, () -> null, remoteAddress, () -> null, language);
  }

  /** Returns what this says now, for any thread and time. A servlet request is recycled. */
  Origin copy() {
    if (equals(CARRIED.get())) {
      return this;
    }
    Map<String, String> allHeaders = new LinkedCaseInsensitiveMap<>(Locale.ROOT);
    Map<String, Object> allAttributes = new HashMap<>();
    if (Threads.servesRequest()) {
      ServletRequests.copyTo(allHeaders, allAttributes);
    }
    Locale locale = locale();
    return new Origin(
        fixed(user()),
        allHeaders::keySet,
        allHeaders::get,
        allAttributes::get,
        fixed(session.get()),
        fixed(address()),
        fixed(requestLine()),
        () -> locale);
  }

  private static <T> Supplier<@Nullable T> fixed(@Nullable T value) {
    return () -> value;
  }

  @Override
  public @Nullable Principal user() {
    return signedIn.get();
  }

  @Override
  public @Nullable String principal() {
    return Optional.ofNullable(user()).map(Principal::getName).orElse(null);
  }

  @Override
  public Collection<String> headerNames() {
    return names.get();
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
    return Optional.ofNullable(session.get()).map(Session::id).orElse(null);
  }

  @Override
  public @Nullable Duration sessionAge() {
    return Optional.ofNullable(session.get())
        .map(known -> Duration.between(known.began, Instant.now()))
        .orElse(null);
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
