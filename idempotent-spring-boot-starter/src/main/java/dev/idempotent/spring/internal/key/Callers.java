package dev.idempotent.spring.internal.key;

import dev.idempotent.internal.guard.FormerKey;
import dev.idempotent.internal.guard.Hash;
import dev.idempotent.internal.guard.Keys;
import dev.idempotent.spring.CallerResolver;
import dev.idempotent.spring.KeyScope;
import java.security.Principal;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.util.StringUtils;

/**
 * Says who makes a call, and warns, once for each cause, where that is a guess which may be wrong.
 * Credentials appear only as hashes.
 */
public final class Callers {

  private static final String FIX =
      " Say who calls with idempotent.caller, such as \"header('X-User-Id')\", or with a CallerResolver bean.";

  /** A client that has its cookie has had its response, so only a hasty click comes again. */
  private static final Duration NEW_SESSION = Duration.ofMinutes(1);

  private final @Nullable CallerResolver resolver;
  private final @Nullable String onlyIssuer;
  private final CallerHeaders callerHeaders;
  private final AtomicReference<@Nullable String> firstIssuer = new AtomicReference<>();
  private final Set<String> warned = ConcurrentHashMap.newKeySet();
  private volatile boolean severalIssuers;

  /**
   * Takes the application's choices.
   *
   * @param expression the value of {@code idempotent.caller}
   * @param onlyIssuer the issuer that Spring Security is set to accept, if any
   */
  public Callers(
      @Nullable CallerResolver resolver,
      @Nullable String expression,
      @Nullable String onlyIssuer,
      ListableBeanFactory beans) {
    this.onlyIssuer = onlyIssuer;
    this.callerHeaders =
        new CallerHeaders(beans.getBeanNamesForType(KeyScope.class, true, false).length > 0);
    this.resolver =
        resolver == null && StringUtils.hasText(expression)
            ? resolverOf(expression, beans)
            : resolver;
  }

  /** In the expression, {@code caller} is whom we would have taken. */
  private CallerResolver resolverOf(String expression, BeanFactory beans) {
    Reading.Formula formula = new Expressions(beans).key("idempotent.caller", expression);
    return context -> {
      try {
        return formula.apply(
            new Object[0],
            new Reading(context, () -> guess((Visitor) context, true).name(), false));
      } catch (UnusableKeyException nobody) {
        return null;
      }
    };
  }

  /** Returns the caller's name, by address if by nothing else. */
  public @Nullable String of(Visitor visitor) {
    return identify(visitor, true).name();
  }

  /**
   * Returns the caller's name, and the one that an old instance would give it. Nobody's is empty.
   */
  public Stream<String> everyNameOf(Visitor visitor) {
    Caller caller = identify(visitor, true);
    return Stream.concat(
        Stream.of(Objects.toString(caller.name(), "")),
        Stream.ofNullable(caller.former()).map(Caller.Former::name));
  }

  /** Without {@code byAddress}, the name stays the same when a client changes networks. */
  public Caller identify(Visitor visitor, boolean byAddress) {
    Caller caller;
    if (resolver != null) {
      String name = resolver.resolve(visitor);
      caller = new Caller(StringUtils.hasText(name) ? name : null);
    } else {
      caller = withDoubts(guess(visitor, byAddress), visitor);
    }
    if (caller.name() == null && caller.headers().isEmpty() && !byAddress) {
      warn(
          "unknown",
          "@IdempotencyKey got a request from a caller that it cannot tell from others. Such callers share their keys, so one who sends another's key and request gets that response.");
    }
    return caller;
  }

  /**
   * Returns who this caller was before a session that has only just begun; else null. The second
   * click of a new visitor carries the cookie that the first one was given.
   */
  public @Nullable Caller beforeSession(Visitor visitor, Caller now, boolean byAddress) {
    Duration age =
        resolver == null && now.name() != null && now.name().startsWith("session=")
            ? visitor.sessionAge()
            : null;
    if (age == null || age.compareTo(NEW_SESSION) > 0) {
      return null;
    }
    Visitor earlier = visitor.beforeSession();
    return new Caller(guess(earlier, byAddress).name(), now.headers(), "", null);
  }

  /** Returns whether one name may have stood for callers from different issuers. */
  public boolean hasSeenSeveralIssuers() {
    return severalIssuers;
  }

  private Caller guess(Visitor visitor, boolean byAddress) {
    Principal principal = visitor.user();
    Caller signedIn = principal == null ? null : PrincipalNames.of(principal, this::warnOfUnnamed);
    String name = signedIn == null ? null : signedIn.name();
    if (signedIn != null && name != null) {
      return CallerHeaders.isCredential(name.substring("user=".length()), visitor)
          ? new Caller(
              "user=" + Keys.hashed(name),
              "",
              "",
              new Caller.Former(name, FormerKey.Kind.SAME, true))
          : signedIn;
    }
    if (signedIn != null) {
      warn(
          "principal",
          "The principal has no name, and no field that says who it is, so callers are told apart as if nobody had signed in.");
    }
    String authorization = visitor.header("Authorization");
    if (StringUtils.hasText(authorization)) {
      return new Caller("authorization=" + Hash.of(authorization));
    }
    String session = visitor.sessionId();
    if (session != null) {
      return new Caller("session=" + Hash.of(session));
    }
    String address = byAddress ? visitor.address() : null;
    return new Caller(address == null ? null : "address=" + address);
  }

  private Caller withDoubts(Caller caller, Visitor visitor) {
    String name = Objects.toString(caller.name(), "");
    if (name.startsWith("authorization=")
        && !StringUtils.startsWithIgnoreCase(visitor.header("Authorization"), "Basic ")) {
      warn(
          "bearer",
          "There is no principal, so callers are told apart by their Authorization header. A retry that comes with a refreshed token runs again.");
    }
    SortedMap<String, Object> headers = callerHeaders.of(visitor);
    if (!headers.isEmpty()) {
      warn(
          "headers",
          "Requests seem to name their caller in "
              + Keys.bounded(headers.keySet().toString())
              + ", which does not make their keys differ. Of two callers who send one key, the second is refused.");
    }
    return new Caller(caller.name(), hash(headers), issuerOf(visitor), caller.former());
  }

  /** Returns the {@link Caller#issuer}. */
  public String issuerOf(Visitor visitor) {
    Principal principal = resolver == null ? visitor.user() : null;
    String issuer = principal == null ? null : PrincipalNames.issuerOf(principal);
    if (issuer == null) {
      return "";
    }
    if (!firstIssuer.compareAndSet(null, issuer) && !issuer.equals(firstIssuer.get())) {
      severalIssuers = true;
      warn(
          "issuers",
          "Tokens come from several issuers, whose subjects share their keys. Of two callers with one subject who send one key, the second is refused.");
    }
    return issuer.equals(onlyIssuer) ? "" : Keys.hashed(issuer);
  }

  /** Notes that a result is kept for this caller. */
  public void keepsResultFor(Caller caller) {
    if (resolver == null
        && caller.headers().isEmpty()
        && Objects.toString(caller.name(), "").startsWith("address=")) {
      warn(
          "address",
          "REPLAY got a caller that is known only by its address, so another one there who sends the same key and arguments gets its result.");
    }
  }

  private void warnOfUnnamed(Class<?> principal) {
    warn(
        "unnamed",
        "The principal "
            + principal.getName()
            + " has no id or user name, so all its fields but times count. If one changes between two attempts, the retry runs again.");
  }

  private static String hash(Map<String, Object> headers) {
    return headers.isEmpty() ? "" : "#" + Fingerprint.of(headers);
  }

  private void warn(String cause, String problem) {
    if (warned.add(cause)) {
      LogFactory.getLog(Callers.class).warn(problem + FIX);
    }
  }
}
