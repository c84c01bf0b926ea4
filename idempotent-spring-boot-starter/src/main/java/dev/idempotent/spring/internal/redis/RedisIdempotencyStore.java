package dev.idempotent.spring.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.idempotent.internal.guard.FollowUp;
import dev.idempotent.internal.guard.StoreFullException;
import dev.idempotent.store.Change;
import dev.idempotent.store.Entry;
import dev.idempotent.store.IdempotencyStore;
import dev.idempotent.store.KeyPage;
import dev.idempotent.store.State;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** Keeps each key as one Redis string; {@link Values} has the format. Needs Redis 6.2 or later. */
public final class RedisIdempotencyStore implements IdempotencyStore, AutoCloseable {

  // Scripts are short and sent whole, so a restart or failover cannot cause a NOSCRIPT error.
  private static final byte[] FIND =
      bytes(
          "local value = redis.call('GET', KEYS[1]) return value and redis.call('PTTL', KEYS[1]) .. ':' .. value");

  /** A full Redis refuses the SET, but can still tell who has the key. */
  private static final byte[] CLAIM =
      bytes(
          """
          local set = redis.pcall('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2])
          if set and not set.err then return false end
          local value = redis.call('GET', KEYS[1])
          return value and redis.call('PTTL', KEYS[1]) .. ':' .. value or set""");

  private static final byte[] REMOVE = bytes("return tostring(redis.call('DEL', KEYS[1]))");

  /** Takes the head that the value must have, the new value, and the least ttl. */
  private static final byte[] OVERWRITE =
      bytes(
          """
          local head = (redis.call('GET', KEYS[1]) or ''):sub(1, #ARGV[1])
          if head ~= ARGV[1] then return head == ARGV[2]:sub(1, #ARGV[1]) and '1' or '0' end
          local ttl = math.max(redis.call('PTTL', KEYS[1]), tonumber(ARGV[3]), 1)
          redis.call('SET', KEYS[1], ARGV[2], 'PX', string.format('%d', ttl))
          return '1'""");

  private final Commands commands;
  private final Updates updates;
  private final Duration timeout;

  /** Uses the factory's settings, and none of the application's templates or serializers. */
  public RedisIdempotencyStore(RedisConnectionFactory factory, Duration timeout) {
    this.commands = Commands.of(factory, timeout);
    this.updates = new Updates(commands);
    this.timeout = timeout;
  }

  @Override
  public CompletableFuture<Optional<Entry>> claim(String key, long owner, Duration hold) {
    byte[] value = Values.of(State.RUNNING, owner, hold, new byte[0]);
    CompletableFuture<Optional<Entry>> holder =
        commands.hasSetIfAbsentAndGet()
            ? claimByCommand(key, hold, value)
            : claimByScript(key, hold, value);
    return holder.thenApply(found -> unlessOwn(found, owner));
  }

  private CompletableFuture<Optional<Entry>> claimByScript(
      String key, Duration hold, byte[] value) {
    return commands
        .eval(CLAIM, List.of(bytes(key)), List.of(value, Values.millis(hold)))
        .exceptionallyCompose(
            failure ->
                CompletableFuture.failedFuture(
                    isFull(failure) ? new StoreFullException(failure) : failure))
        .thenApply(Values::found);
  }

  /** A client that resends after a lost reply meets its own first attempt. */
  private static Optional<Entry> unlessOwn(Optional<Entry> found, long owner) {
    return found.filter(entry -> entry.owner() != owner || entry.state() != State.RUNNING);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The nested future is composed.
  private CompletableFuture<Optional<Entry>> claimByCommand(
      String key, Duration hold, byte[] value) {
    long since = System.nanoTime();
    return commands
        .setIfAbsentAndGet(bytes(key), value, hold)
        .<CompletableFuture<Optional<Entry>>>handle(
            (previous, failure) -> {
              if (failure != null) {
                return commands.hasSetIfAbsentAndGet() && !isFull(failure)
                    ? CompletableFuture.failedFuture(failure)
                    : claimByScript(key, hold, value);
              }
              Optional<Entry> holder = Optional.ofNullable(previous).map(Values::entry);
              // SET does not give the PTTL, which tells when a running holder last renewed.
              return holder.isPresent() && holder.get().state() == State.RUNNING
                  ? FollowUp.orElse(
                      find(key).thenApply(now -> now.or(() -> holder)),
                      holder.get(),
                      since,
                      timeout)
                  : completedFuture(holder);
            })
        .thenCompose(Function.identity());
  }

  /** Redis 6.2 puts the script's line before the error. */
  private static boolean isFull(Throwable failure) {
    return Commands.messageOf(failure).contains("OOM command");
  }

  @Override
  public CompletableFuture<Boolean> update(Change change) {
    return updates.write(change);
  }

  @Override
  public List<CompletableFuture<Boolean>> updateAll(List<Change> changes) {
    return updates.writeAll(changes);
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
    return KeyScan.page(commands, prefix, cursor, updates.isSharded());
  }

  @Override
  public CompletableFuture<Boolean> overwrite(State from, Change completion) {
    byte[] value = Values.of(State.DONE, completion.owner(), completion.ttl(), completion.result());
    return commands
        .eval(
            OVERWRITE,
            List.of(bytes(completion.key())),
            List.of(Values.head(from, completion.owner()), value, Values.millis(completion.ttl())))
        .thenApply(applied -> requireNonNull(applied)[0] == '1');
  }

  @Override
  public void close() {
    commands.close();
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}
