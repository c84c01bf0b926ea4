package dev.idempotent.spring.internal.run;

import static dev.idempotent.internal.guard.FormerKey.Kind.SAME;
import static dev.idempotent.internal.guard.FormerKey.Kind.SHARED;
import static dev.idempotent.internal.guard.FormerKey.Kind.UNWRITTEN;
import static java.util.Objects.requireNonNull;

import dev.idempotent.internal.guard.FormerKey;
import dev.idempotent.internal.guard.Keys;
import dev.idempotent.spring.internal.key.Caller;
import dev.idempotent.spring.internal.key.Callers;
import dev.idempotent.spring.internal.key.Reading;
import dev.idempotent.spring.internal.policy.Sameness;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Works out the names of one call: its key, what its receipt holds, and its {@link FormerKey}s. A
 * call is read a second time only if the first reading says that it has a former key.
 */
final class CallNames {

  private final Callers callers;

  private final Sameness sameness;
  private final @Nullable Object[] arguments;
  private final Origin origin;
  private final boolean replays;
  private final boolean checksCaller;
  private final boolean byAddress;
  private @Nullable Caller caller;

  final Reading today;
  final String key;
  final String request;

  CallNames(
      Callers callers,
      boolean byAddress,
      Sameness sameness,
      @Nullable Object[] arguments,
      Origin origin,
      boolean replays) {
    this.callers = callers;

    this.sameness = sameness;
    this.arguments = arguments;
    this.origin = origin;
    this.replays = replays;
    this.checksCaller = replays && !sameness.shared();
    this.byAddress = byAddress;
    this.today = new Reading(origin, () -> caller().name(), false);
    this.key = sameness.key().apply(arguments, today);
    this.request = requestIn(today);
  }

  private String requestIn(Reading reading) {
    return replays ? reading.compare(requireNonNull(sameness.request()), arguments) : "";
  }

  private Caller caller() {
    if (caller == null) {
      caller = callers.identify(origin, byAddress);
    }
    return caller;
  }

  /**
   * Returns the receipt's caller. Under Idempotency-Key the issuer is in the stored response
   * instead, where the first release ignores it.
   */
  String callerInReceipt() {
    if (!checksCaller) {
      return "";
    }
    callers.keepsResultFor(caller());
    return byAddress
        ? caller().inReceipts()
        : Objects.toString(caller().name(), "") + caller().headers();
  }

  /** {@code whole} turns a key within the call's namespace into one for the store. */
  List<FormerKey> formerKeys(UnaryOperator<String> whole) {
    if (!checksCaller && caller == null && today.revision() == null) {
      return List.of();
    }
    List<FormerKey> formers = new ArrayList<>();
    asReleased(whole).ifPresent(formers::add);
    Caller earlier =
        checksCaller || caller != null ? callers.beforeSession(origin, caller(), byAddress) : null;
    if (earlier != null) {
      String before = sameness.key().apply(arguments, new Reading(origin, earlier::name, false));
      formers.add(new FormerKey(whole.apply(before), earlier.inReceipts(), request, UNWRITTEN));
    }
    return formers;
  }

  private Optional<FormerKey> asReleased(UnaryOperator<String> whole) {
    Caller now = checksCaller || caller != null ? caller() : null;
    Caller.Former renamed = now == null ? null : now.former();
    boolean hadNoIssuer =
        checksCaller
            && byAddress
            && now != null
            && !now.issuer().isEmpty()
            && !callers.hasSeenSeveralIssuers();
    if (today.revision() == null && renamed == null && !hadNoIssuer) {
      return Optional.empty();
    }
    String name = renamed != null ? renamed.name() : now == null ? null : now.name();
    Reading released = new Reading(origin, () -> name, true);
    String oldKey;
    String oldRequest;
    try {
      oldKey = sameness.key().apply(arguments, released);
      oldRequest = requestIn(released);
    } catch (RuntimeException refusedThen) {
      // A call that the first release could not name has left no key.
      return Optional.empty();
    }
    boolean sharedName = renamed != null && renamed.kind() == SHARED;
    FormerKey.Kind kind = sharedName || today.revision() == SHARED ? SHARED : SAME;
    if (renamed != null
        && renamed.secret()
        && (oldKey.contains(renamed.name()) || oldKey.contains(Keys.part(renamed.name())))) {
      kind = UNWRITTEN;
    }
    boolean oneCallers =
        now != null
            && !sharedName
            && now.headers().isEmpty()
            && (now.issuer().isEmpty() || !callers.hasSeenSeveralIssuers());
    String oldCaller = oneCallers ? Objects.toString(name, "") : callerInReceipt();
    return Optional.of(new FormerKey(whole.apply(oldKey), oldCaller, oldRequest, kind));
  }
}
