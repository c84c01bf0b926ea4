package dev.idempotent.spring.internal.observability;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.idempotent.internal.guard.Listing;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.util.StringUtils;

/**
 * A page of keys that need a person.
 *
 * @param next the cursor of the next page, or null after the last
 */
record KeyList(List<Listed> keys, @Nullable String next) implements OperationResponseBody {
  /** Each step reads about 1,000 keys. */
  private static final int MAX_STEPS = 20;

  private static final int ENOUGH = 100;

  /** A {@link Listing.Item}, with its age in ISO 8601. */
  record Listed(
      String key,
      @Nullable String operation,
      @Nullable String age,
      @Nullable Integer failedRecoveries) {}

  /** Takes steps until it has enough keys, or has done enough work for one request. */
  static KeyList from(
      @Nullable String cursor, Function<@Nullable String, Listing> step, KeyNames names) {
    Map<String, Listed> found = new LinkedHashMap<>();
    String next = StringUtils.hasText(cursor) ? decode(cursor) : null;
    int steps = 0;
    do {
      Listing page = step.apply(next);
      for (Listing.Item item : page.items()) {
        if (names.isCall(item.key())) {
          found.putIfAbsent(item.key(), listed(item, names));
        }
      }
      next = page.next();
    } while (next != null && found.size() < ENOUGH && ++steps < MAX_STEPS);
    return new KeyList(
        List.copyOf(found.values()),
        next == null
            ? null
            : Base64.getUrlEncoder().withoutPadding().encodeToString(next.getBytes(UTF_8)));
  }

  private static Listed listed(Listing.Item item, KeyNames names) {
    String operation =
        item.operation() != null
            ? item.operation()
            : names.policyOf(item.key()).map(policy -> policy.operation().name()).orElse(null);
    return new Listed(
        item.key(), operation, Objects.toString(item.age(), null), item.failedRecoveries());
  }

  private static String decode(String cursor) {
    try {
      return new String(Base64.getUrlDecoder().decode(cursor), UTF_8);
    } catch (IllegalArgumentException malformed) {
      throw KeyNames.refusal(String.valueOf(Listing.badCursor().getMessage()));
    }
  }
}
