package dev.idempotent.spring.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.idempotent.store.Change;
import dev.idempotent.store.Entry;
import dev.idempotent.store.IdempotencyStore;
import dev.idempotent.store.KeyPage;
import dev.idempotent.store.State;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** Keeps each key as one Redis string; {@link Values} has the format. Needs Redis 6.2 or later. */
public final class RedisIdempotencyStore implements IdempotencyStore, AutoCloseable {

  // Scripts are short and sent whole, so a restart or failover cannot cause a NOSCRIPT error.
  private static final byte[] FIND =
      bytes(
          "local value = redis.call('GET', KEYS[1]) return value and redis.call('PTTL', KEYS[1]) .. ':' .. value");
  private static final byte[] CLAIM =
      bytes(
          "if redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2]) then return false end "
              + new String(FIND, UTF_8));
  private static final byte[] REMOVE = bytes("return tostring(redis.call('DEL', KEYS[1]))");

  /** For each key: the head that its value must have, the new value (empty deletes), the ttl. */
  private static final byte[] UPDATE =
      bytes(
          """
          local applied, current = {}, redis.call('MGET', unpack(KEYS))
          for i, key in ipairs(KEYS) do
            local held, value = ARGV[3 * i - 2], ARGV[3 * i - 1]
            local head = current[i] and current[i]:sub(1, #held)
            if head ~= held then applied[i] = (value ~= '' and head == value:sub(1, #held)) and '1' or '0'
            elseif value == '' then redis.call('DEL', key) applied[i] = '1'
            else redis.call('SET', key, value, 'PX', ARGV[3 * i]) applied[i] = '1' end
          end
          return table.concat(applied)""");

  /** Takes the head that the value must have, the new value, and the least ttl. */
  private static final byte[] OVERWRITE =
      bytes(
          """
          local head = (redis.call('GET', KEYS[1]) or ''):sub(1, #ARGV[1])
          if head ~= ARGV[1] then return head == ARGV[2]:sub(1, #ARGV[1]) and '1' or '0' end
          local ttl = math.max(redis.call('PTTL', KEYS[1]), tonumber(ARGV[3]), 1)
          redis.call('SET', KEYS[1], ARGV[2], 'PX', string.format('%d', ttl))
          return '1'""");

  /** Keeps one script from holding Redis up for more than about half a millisecond. */
  private static final int MAX_BATCH = 200;

  private final Commands commands;
  private volatile boolean oneKeyPerScript;

  /** Uses the factory's settings, and none of the application's templates or serializers. */
  public RedisIdempotencyStore(RedisConnectionFactory factory, Duration timeout) {
    this.commands = Commands.of(factory, timeout);
  }

  @Override
  public CompletableFuture<Optional<Entry>> claim(String key, long owner, Duration hold) {
    byte[] value = Values.of(State.RUNNING, owner, hold, new byte[0]);
    CompletableFuture<Optional<Entry>> holder =
        commands.hasSetIfAbsentAndGet()
            ? claimByCommand(key, owner, hold, value)
            : commands
                .eval(CLAIM, List.of(bytes(key)), List.of(value, millis(hold)))
                .thenApply(Values::found);
    return holder.thenApply(found -> unlessOwn(found, owner));
  }

  @Override
  public List<CompletableFuture<Optional<Entry>>> claimAll(
      List<String> keys, long owner, Duration hold) {
    if (commands.hasSetIfAbsentAndGet()) {
      return IdempotencyStore.super.claimAll(keys, owner, hold);
    }
    List<byte[]> arguments =
        List.of(Values.of(State.RUNNING, owner, hold, new byte[0]), millis(hold));
    return commands
        .evalEach(CLAIM, keys.stream().map(RedisIdempotencyStore::bytes).toList(), arguments)
        .stream()
        .map(reply -> reply.thenApply(found -> unlessOwn(Values.found(found), owner)))
        .toList();
  }

  /** A client that resends after a lost reply meets its own first attempt. */
  private static Optional<Entry> unlessOwn(Optional<Entry> found, long owner) {
    return found.filter(entry -> entry.owner() != owner || entry.state() != State.RUNNING);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The nested future is composed.
  private CompletableFuture<Optional<Entry>> claimByCommand(
      String key, long owner, Duration hold, byte[] value) {
    return commands
        .setIfAbsentAndGet(bytes(key), value, hold)
        .<CompletableFuture<Optional<Entry>>>handle(
            (previous, failure) -> {
              if (failure != null) {
                return commands.hasSetIfAbsentAndGet()
                    ? CompletableFuture.failedFuture(failure)
                    : claim(key, owner, hold);
              }
              Optional<Entry> holder = Optional.ofNullable(previous).map(Values::entry);
              // SET does not give the PTTL, which tells when a running holder last renewed.
              return holder.isPresent() && holder.get().state() == State.RUNNING
                  ? find(key)
                      .handle(
                          (now, unanswered) -> unanswered == null && now.isPresent() ? now : holder)
                  : completedFuture(holder);
            })
        .thenCompose(Function.identity());
  }

  @Override
  public CompletableFuture<Boolean> update(Change change) {
    return send(List.of(change)).thenApply(applied -> applied[0] == '1');
  }

  @Override
  public List<CompletableFuture<Boolean>> updateAll(List<Change> changes) {
    if (oneKeyPerScript || changes.size() == 1) {
      return IdempotencyStore.super.updateAll(changes);
    }
    List<CompletableFuture<Boolean>> answers = new ArrayList<>(changes.size());
    for (int start = 0; start < changes.size(); start += MAX_BATCH) {
      List<Change> batch = changes.subList(start, Math.min(start + MAX_BATCH, changes.size()));
      CompletableFuture<byte[]> reply =
          send(batch).exceptionally(failure -> noneIfSharded(failure, batch.size()));
      for (int i = 0; i < batch.size(); i++) {
        int position = i;
        answers.add(
            reply.thenCompose(
                applied ->
                    applied[position] == '1' ? completedFuture(true) : alone(batch.get(position))));
      }
    }
    return answers;
  }

  /** A cluster, or a proxy before one, refuses a script whose keys lie in several slots. */
  private byte[] noneIfSharded(Throwable failure, int size) {
    String message =
        String.valueOf(NestedExceptionUtils.getMostSpecificCause(failure).getMessage());
    if (!message.toLowerCase(Locale.ROOT).contains("slot")) {
      throw new CompletionException(failure);
    }
    oneKeyPerScript = true;
    return new byte[size];
  }

  /** Other proxies send a script to its first key's shard, where the other keys seem to be gone. */
  private CompletableFuture<Boolean> alone(Change change) {
    return update(change)
        .thenApply(
            applied -> {
              if (applied) {
                oneKeyPerScript = true;
              }
              return applied;
            });
  }

  private CompletableFuture<byte[]> send(List<Change> changes) {
    List<byte[]> keys = new ArrayList<>(changes.size());
    List<byte[]> arguments = new ArrayList<>(3 * changes.size());
    for (Change change : changes) {
      State state = change.state();
      keys.add(bytes(change.key()));
      arguments.add(Values.head(State.RUNNING, change.owner()));
      arguments.add(
          state == null
              ? new byte[0]
              : Values.of(state, change.owner(), change.ttl(), change.result()));
      arguments.add(millis(change.ttl()));
    }
    return commands.eval(UPDATE, keys, arguments).thenApply(Objects::requireNonNull);
  }

  @Override
  public CompletableFuture<Optional<Entry>> find(String key) {
    return commands.eval(FIND, List.of(bytes(key)), List.of()).thenApply(Values::found);
  }

  @Override
  public CompletableFuture<Boolean> remove(String key) {
    return commands
        .eval(REMOVE, List.of(bytes(key)), List.of())
        .thenApply(count -> requireNonNull(count)[0] == '1');
  }

  @Override
  public CompletableFuture<KeyPage> findNotDone(String prefix, @Nullable String cursor) {
    return KeyScan.page(commands, prefix, cursor, oneKeyPerScript);
  }

  @Override
  public CompletableFuture<Boolean> overwrite(State from, Change completion) {
    byte[] value = Values.of(State.DONE, completion.owner(), completion.ttl(), completion.result());
    return commands
        .eval(
            OVERWRITE,
            List.of(bytes(completion.key())),
            List.of(Values.head(from, completion.owner()), value, millis(completion.ttl())))
        .thenApply(applied -> requireNonNull(applied)[0] == '1');
  }

  @Override
  public void close() {
    commands.close();
  }

  private static byte[] millis(Duration duration) {
    return bytes(Long.toString(duration.toMillis()));
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}
