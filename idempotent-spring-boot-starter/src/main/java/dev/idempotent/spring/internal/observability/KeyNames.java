package dev.idempotent.spring.internal.observability;

import dev.idempotent.Idempotent;
import dev.idempotent.internal.guard.Keys;
import dev.idempotent.spring.internal.policy.Policies;
import dev.idempotent.spring.internal.policy.Policy;
import dev.idempotent.spring.web.IdempotencyKey;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;

/** Turns what an operator knows of a key into the whole key, and a whole key into its operation. */
record KeyNames(String prefix, boolean hasTenants, Policies policies) {
  private static final String HEADER = "#header";

  /** Returns the whole keys that may be meant, the likeliest first. */
  List<String> whole(
      @Nullable String key,
      @Nullable String operation,
      @Nullable String tenant,
      @Nullable String caller) {
    if (key == null || key.isBlank()) {
      throw refusal("key is missing or blank");
    }
    if (operation == null) {
      // The prefix keeps the endpoint away from whatever else the store holds.
      require(
          key.startsWith(prefix) && tenant == null && caller == null,
          "Give either a whole key, which starts with " + prefix + ", or operation and key");
      return List.of(key);
    }
    require(
        hasTenants ? tenant != null && !tenant.isBlank() : tenant == null,
        hasTenants ? "Keys are kept by tenant; add tenant" : "Keys have no tenant; leave it out");
    List<Class<?>> annotations =
        policies
            .all()
            .filter(policy -> policy.operation().name().equals(operation))
            .<Class<?>>map(policy -> policy.type().annotation())
            .toList();
    boolean hasHeader = annotations.contains(IdempotencyKey.class);
    if (caller != null) {
      require(hasHeader, "caller goes with an operation whose key is a header's");
      return Stream.of(caller, "user=" + caller)
          .map(
              name ->
                  Keys.whole(
                      prefix, tenant, Keys.part(operation) + HEADER, Keys.part(name) + ":" + key))
          .toList();
    }
    // A name that no annotation has may be a block's, or a listener's with its group.
    require(
        annotations.isEmpty() || annotations.contains(Idempotent.class),
        hasHeader
            ? "A header's key belongs to its caller; add caller"
            : "This operation's keys hold more than what a client sends; give the whole key alone");
    return List.of(Keys.whole(prefix, tenant, Keys.part(operation), key));
  }

  /** Returns the policy whose namespace the key is in. A block's key has none. */
  Optional<Policy> policyOf(String key) {
    String rest = key.substring(prefix.length());
    String named = hasTenants ? rest.substring(rest.indexOf(':') + 1) : rest;
    return policies
        .all()
        .filter(
            policy -> {
              String name = Keys.part(policy.operation().name());
              return policy.type() == Policy.Type.IDEMPOTENCY_KEY
                  ? named.startsWith(name + HEADER + ":")
                  : named.startsWith(name + ":") || named.startsWith(name + "@");
            })
        .max(Comparator.comparing(policy -> policy.operation().ttl()));
  }

  /**
   * The submit tokens' secret and a debounced burst are held without renewals, and are no calls.
   */
  boolean isCall(String key) {
    return !key.equals(prefix + "#submit-tokens")
        && policyOf(key).filter(policy -> policy.type() == Policy.Type.DEBOUNCE).isEmpty();
  }

  static void require(boolean met, String otherwise) {
    if (!met) {
      throw refusal(otherwise);
    }
  }

  static InvalidEndpointRequestException refusal(String reason) {
    return new InvalidEndpointRequestException(reason, reason);
  }
}
