package dev.idempotent.spring.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.idempotent.internal.guard.Listing;
import dev.idempotent.store.Entry;
import dev.idempotent.store.KeyPage;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.data.redis.connection.ClusterSlotHashUtil;

/**
 * Walks the keys that are not done, one short {@code SCAN} at a time. A cluster's masters are
 * walked in the order of their first slots. Any client sends a script to the master of its key, so
 * a key in that slot picks the master. The cursor is {@code <slot>-<SCAN's cursor>}.
 */
final class KeyScan {
  /**
   * Replies, between zero bytes: the next cursor, the cluster's nodes if it is one, and each key
   * with the start of its value. Without the right to ask for nodes, only a cluster refuses other
   * slots.
   */
  private static final byte[] SCAN =
      """
      local nodes = redis.pcall('CLUSTER', 'NODES')
      if nodes.err then
        for i = 1, 16 do
          if type(redis.pcall('PTTL', KEYS[1] .. i)) == 'table' then return nodes end
        end
        nodes = ''
      end
      local page = redis.call('SCAN', ARGV[1], 'MATCH', ARGV[2], 'COUNT', 1000, 'TYPE', 'string')
      local reply = {page[1], nodes}
      for _, key in ipairs(page[2]) do
        local head = redis.call('GETRANGE', key, 0, 39)
        if head:sub(1, 4) ~= '1:D:' and head:find('^%d+:%u:') then
          reply[#reply + 1] = key
          reply[#reply + 1] = redis.call('PTTL', key) .. ':' .. head:match('^[%w:]*')
        end
      end
      return table.concat(reply, string.char(0))"""
          .getBytes(UTF_8);

  private static final Pattern CURSOR = Pattern.compile("(\\d{1,5})-(\\d{1,20})");
  private static final Pattern FIRST_SLOT = Pattern.compile("connected (\\d+)");
  private static final Pattern NO_PERMISSION = Pattern.compile("NOPERM|ACL|can't run this command");

  /** Far more than it takes to hit any slot. */
  private static final int MAX_CANDIDATES = 1_000_000;

  private KeyScan() {}

  /** {@code sharded} says that the store has seen signs of several shards. */
  static CompletableFuture<KeyPage> page(
      Commands commands, String prefix, @Nullable String cursor, boolean sharded) {
    Matcher at = CURSOR.matcher(cursor == null ? "0-0" : cursor);
    int slot = at.matches() ? Integer.parseInt(at.group(1)) : ClusterSlotHashUtil.SLOT_COUNT;
    if (slot >= ClusterSlotHashUtil.SLOT_COUNT) {
      return CompletableFuture.failedFuture(Listing.badCursor());
    }
    String pattern = prefix.replaceAll("[\\\\*?\\[\\]]", "\\\\$0") + "*";
    return commands
        .eval(
            SCAN,
            List.of(keyIn(slot, prefix)),
            List.of(at.group(2).getBytes(UTF_8), pattern.getBytes(UTF_8)))
        .exceptionally(KeyScan::explain)
        .thenApply(
            reply -> read(new String(requireNonNull(reply), UTF_8).split("\0", -1), slot, sharded));
  }

  /** It has the prefix, since an ACL may allow no other key. */
  private static byte[] keyIn(int slot, String prefix) {
    return IntStream.range(0, MAX_CANDIDATES)
        .mapToObj(number -> (prefix + number).getBytes(UTF_8))
        .filter(key -> ClusterSlotHashUtil.calculateSlot(key) == slot)
        .findFirst()
        .orElseThrow();
  }

  private static KeyPage read(String[] reply, int slot, boolean sharded) {
    String nodes = reply[1];
    if (sharded && nodes.isEmpty()) {
      throw new UnsupportedOperationException(
          "Keys cannot be listed through a proxy that hides Redis's shards");
    }
    Map<String, Entry> found = new LinkedHashMap<>();
    for (int i = 2; i + 1 < reply.length; i += 2) {
      found.put(reply[i], Values.found(reply[i + 1].getBytes(UTF_8)).orElseThrow());
    }
    if (!reply[0].equals("0")) {
      return new KeyPage(found, slot + "-" + reply[0]);
    }
    return new KeyPage(
        found,
        FIRST_SLOT
            .matcher(nodes)
            .results()
            .map(first -> Integer.valueOf(first.group(1)))
            .filter(first -> first > slot)
            .min(Comparator.naturalOrder())
            .map(first -> first + "-0")
            .orElse(null));
  }

  private static byte[] explain(Throwable failure) {
    String message = Commands.messageOf(failure);
    throw NO_PERMISSION.matcher(message).find()
        ? new UnsupportedOperationException(
            "To list keys, allow the Redis user SCAN and GETRANGE, and CLUSTER NODES on a cluster",
            failure)
        : new CompletionException(NestedExceptionUtils.getMostSpecificCause(failure));
  }
}
