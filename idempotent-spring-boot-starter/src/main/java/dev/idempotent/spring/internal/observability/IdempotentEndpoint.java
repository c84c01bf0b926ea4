package dev.idempotent.spring.internal.observability;

import static dev.idempotent.spring.internal.observability.KeyNames.refusal;
import static dev.idempotent.spring.internal.observability.KeyNames.require;

import dev.idempotent.IdempotencyException;
import dev.idempotent.internal.guard.Guard;
import dev.idempotent.internal.guard.Keys;
import dev.idempotent.internal.guard.Listing;
import dev.idempotent.spring.KeyScope;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import dev.idempotent.spring.internal.policy.Policies;
import dev.idempotent.spring.internal.run.Calls;
import dev.idempotent.store.Entry;
import java.security.Principal;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.aot.hint.annotation.RegisterReflectionForBinding;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.lang.Nullable;

/**
 * Lists operations and keys, and looks up, frees or settles a key. Keys travel in the query or
 * body, since a path cannot hold every character. JMX passes parameters by position, so new ones go
 * last.
 */
@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
@ConditionalOnAvailableEndpoint(IdempotentEndpoint.class)
@RegisterReflectionForBinding({KeyReport.class, KeyList.class})
@Endpoint(id = "idempotent", defaultAccess = Access.READ_ONLY)
@SuppressWarnings("deprecation") // Boot 3.5 knows an optional parameter only by Spring's @Nullable.
final class IdempotentEndpoint {

  private static final Log LOG = LogFactory.getLog(IdempotentEndpoint.class);

  private final String prefix;
  private final Guard guard;
  private final Calls calls;
  private final Policies policies;
  private final KeyNames names;
  private final Duration defaultTtl;

  IdempotentEndpoint(
      IdempotentProperties properties,
      Guard guard,
      Calls calls,
      Policies policies,
      List<KeyScope> scopes) {
    this.prefix = properties.keyPrefix();
    this.guard = guard;
    this.calls = calls;
    this.policies = policies;
    this.names = new KeyNames(prefix, !scopes.isEmpty(), policies);
    this.defaultTtl = properties.ttl();
  }

  /** Lists the guarded methods. */
  @ReadOperation
  public Overview operations() {
    return new Overview(
        prefix,
        guard.running(),
        policies
            .all()
            .map(OperationReport::of)
            .sorted(
                Comparator.comparing(OperationReport::name).thenComparing(OperationReport::method))
            .toList());
  }

  /** Looks up one key, or lists those in a state. */
  @ReadOperation
  public OperationResponseBody find(
      @Selector String section,
      @Nullable String key,
      @Nullable String operation,
      @Nullable String tenant,
      @Nullable String caller,
      @Nullable String state,
      @Nullable String cursor) {
    require(section.equals("keys"), "The path is idempotent/keys");
    if (state == null) {
      return lookUp(key, operation, tenant, caller).report();
    }
    require(
        state.equals("outcome_unknown") || state.equals("unfinished"),
        "state is outcome_unknown or unfinished");
    require(
        key == null && operation == null && tenant == null && caller == null,
        "state lists all keys; give it alone, or with cursor");
    Listing.Kind kind = Listing.Kind.valueOf(state.toUpperCase(Locale.ROOT));
    return KeyList.from(cursor, at -> await(guard.keys().list(kind, prefix, at)), names);
  }

  /** Frees a key, so that a retry runs; or, in the section of results, erases its result. */
  @DeleteOperation
  public KeyReport free(
      SecurityContext security,
      @Selector String section,
      String key,
      @Nullable String operation,
      @Nullable String tenant,
      @Nullable Boolean force,
      @Nullable String caller) {
    require(
        section.equals("keys") || section.equals("results"),
        "The path is idempotent/keys or idempotent/results");
    KeyReport found = lookUp(key, operation, tenant, caller).report();
    if (section.equals("results")) {
      return erase(security, found);
    }
    // Removing a free key could only hit a call that has claimed it since.
    if (found.state().equals(KeyReport.FREE)) {
      return found;
    }
    require(
        !found.state().equals(KeyReport.IN_PROGRESS) || Boolean.TRUE.equals(force),
        "The key's call is still running, and a retry would run beside it. Add force=true to free it anyway");
    require(
        Boolean.TRUE.equals(force)
            || names
                .policyOf(found.key())
                .filter(policy -> policy.operation().resumable())
                .isEmpty(),
        "Freeing a resumable operation's key drops its steps, and a retry would repeat them. Add force=true to free it anyway");
    return found.after(change(security, "Freed", found, guard.forget(found.key())), null, null);
  }

  private KeyReport erase(SecurityContext security, KeyReport found) {
    require(
        !found.state().equals(KeyReport.IN_PROGRESS),
        "The key's call is still running, and may yet store a result");
    require(
        !found.state().equals(KeyReport.UNFINISHED),
        "The operation needs its steps' results to finish; mark it done first");
    return found.after(
        false,
        null,
        change(security, "Erased the result of", found, guard.keys().erase(found.key())));
  }

  /** Marks a key done, so that a retry is a duplicate. */
  @WriteOperation
  public KeyReport markDone(
      SecurityContext security,
      @Selector String section,
      String state,
      String key,
      @Nullable String operation,
      @Nullable String tenant,
      @Nullable String caller,
      @Nullable Boolean force) {
    require(
        section.equals("keys") && state.equals("done"),
        "Post to idempotent/keys, with the state done");
    Lookup lookup = lookUp(key, operation, tenant, caller);
    KeyReport found = lookup.report();
    Entry seen =
        lookup.holder.orElseThrow(
            () -> refusal("Nothing holds this key. It is misspelt, or has expired or been freed"));
    require(names.isCall(found.key()), "This key is no call's");
    require(
        !found.state().equals(KeyReport.IN_PROGRESS) || Boolean.TRUE.equals(force),
        "The key's call is still running, and may yet fail. Add force=true to mark it done anyway");
    Duration ttl =
        names.policyOf(found.key()).map(policy -> policy.operation().ttl()).orElse(defaultTtl);
    return found.after(
        false,
        change(security, "Marked done", found, guard.keys().markDone(found.key(), seen, ttl)),
        null);
  }

  private Lookup lookUp(
      @Nullable String key,
      @Nullable String operation,
      @Nullable String tenant,
      @Nullable String caller) {
    List<String> candidates = names.whole(key, operation, tenant, caller);
    for (String whole : candidates) {
      Optional<Entry> holder = calls.await(guard.find(whole));
      if (holder.isPresent()) {
        return new Lookup(whole, holder);
      }
    }
    return new Lookup(candidates.get(0), Optional.empty());
  }

  /** Logs who asked for it, also if it fails, since a part of it may have happened. */
  private boolean change(
      SecurityContext security, String deed, KeyReport found, CompletableFuture<Boolean> change) {
    Principal principal = security.getPrincipal();
    String outcome = " (failed, perhaps half-way)";
    try {
      boolean changed = await(change);
      outcome = changed ? "" : " (nothing changed)";
      return changed;
    } finally {
      LOG.warn(
          deed
              + " "
              + found.key().replaceAll("\\p{Cc}", "?")
              + ", which was "
              + found.state()
              + ", for "
              + (principal == null
                  ? "a caller who is not signed in"
                  : Keys.bounded(principal.getName()))
              + outcome);
    }
  }

  /** Boot leaves the reason out of an error's body by default, so it is logged too. */
  private <T> T await(CompletableFuture<T> answer) {
    try {
      return calls.await(answer);
    } catch (IdempotencyException failure) {
      Throwable cause = failure.getCause();
      LOG.warn("A request to the endpoint failed: " + cause);
      throw cause instanceof UnsupportedOperationException
              || cause instanceof IllegalArgumentException
          ? refusal(String.valueOf(cause.getMessage()))
          : failure;
    }
  }

  private record Lookup(String key, Optional<Entry> holder) {
    KeyReport report() {
      return KeyReport.of(key, holder);
    }
  }

  /** What this instance guards, and how many calls hold a key in it now. */
  record Overview(String keyPrefix, int running, List<OperationReport> operations)
      implements OperationResponseBody {}
}
