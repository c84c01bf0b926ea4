package dev.idempotent.spring.internal.observability;

import dev.idempotent.Idempotent;
import dev.idempotent.internal.guard.Guard;
import dev.idempotent.internal.guard.Keys;
import dev.idempotent.spring.KeyScope;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import dev.idempotent.spring.internal.policy.Policies;
import dev.idempotent.spring.internal.run.Calls;
import java.security.Principal;
import java.util.Comparator;
import java.util.List;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.lang.Nullable;

/**
 * Lists operations, and looks up or frees a key. Keys travel in the query, since a path cannot hold
 * every character.
 */
@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
@ConditionalOnAvailableEndpoint(IdempotentEndpoint.class)
@Endpoint(id = "idempotent", defaultAccess = Access.READ_ONLY)
@SuppressWarnings("deprecation") // Boot 3.5 knows an optional parameter only by Spring's @Nullable.
final class IdempotentEndpoint {

  private static final Log LOG = LogFactory.getLog(IdempotentEndpoint.class);

  private final String prefix;
  private final Guard guard;
  private final Calls calls;
  private final Policies policies;
  private final boolean hasTenants;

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
    this.hasTenants = !scopes.isEmpty();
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

  /** Looks up a whole stored key, or an operation's own. */
  @ReadOperation
  public KeyReport find(
      @Selector String section, String key, @Nullable String operation, @Nullable String tenant) {
    require(section.equals("keys"), "The path is idempotent/keys");
    String stored = stored(key, operation, tenant);
    return KeyReport.of(stored, calls.await(guard.find(stored)));
  }

  /** Frees a key, so that a retry runs. */
  @DeleteOperation
  public KeyReport free(
      SecurityContext security,
      @Selector String section,
      String key,
      @Nullable String operation,
      @Nullable String tenant,
      @Nullable Boolean force) {
    KeyReport found = find(section, key, operation, tenant);
    // Removing a free key could only hit a call that has claimed it since.
    if (found.state().equals(KeyReport.FREE)) {
      return found;
    }
    require(
        !found.state().equals(KeyReport.IN_PROGRESS) || Boolean.TRUE.equals(force),
        "The key's call is still running, and a retry would run beside it. Add force=true to free it anyway");
    boolean freed = calls.await(guard.forget(found.key()));
    Principal principal = security.getPrincipal();
    LOG.warn(
        "Freed "
            + found.key()
            + ", which was "
            + found.state()
            + (principal == null ? "" : ", for " + Keys.bounded(principal.getName())));
    return new KeyReport(found.key(), found.state(), found.silentFor(), freed);
  }

  private String stored(String key, @Nullable String operation, @Nullable String tenant) {
    require(!key.isBlank(), "key is blank");
    if (operation == null) {
      // The prefix keeps the endpoint away from whatever else the store holds.
      require(
          key.startsWith(prefix) && tenant == null,
          "Give either a whole key, which starts with " + prefix + ", or operation and key");
      return key;
    }
    require(
        takesPlainKeys(operation),
        "This operation's keys hold more than what a client sends; give the whole key alone");
    require(
        hasTenants ? tenant != null && !tenant.isBlank() : tenant == null,
        hasTenants ? "Keys are kept by tenant; add tenant" : "Keys have no tenant; leave it out");
    return Keys.whole(prefix, tenant, Keys.part(operation), key);
  }

  /** A name that no annotation has may be a block's, or a listener's with its group. */
  private boolean takesPlainKeys(String operation) {
    List<String> annotations =
        operations().operations().stream()
            .filter(report -> report.name().equals(operation))
            .map(OperationReport::annotation)
            .toList();
    return annotations.isEmpty() || annotations.contains(Idempotent.class.getSimpleName());
  }

  private static void require(boolean met, String otherwise) {
    if (!met) {
      throw new InvalidEndpointRequestException(otherwise, otherwise);
    }
  }

  /** What this instance guards, and how many calls hold a key in it now. */
  record Overview(String keyPrefix, int running, List<OperationReport> operations)
      implements OperationResponseBody {}
}
