package dev.idempotent.spring.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.idempotent.store.Change;
import dev.idempotent.store.State;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Writes renewals and outcomes to Redis: many with one script, unless the server is sharded. */
final class Updates {

  /**
   * For each key: the head that its value must have, the new value (empty deletes), the ttl.
   *
   * <p>A full Redis refuses SET but not PEXPIRE, which is all that a renewal needs. It also lets a
   * script that has made one write go on, so a call that has run can still store its outcome.
   */
  private static final String SCRIPT =
      """
      local applied, current = {}, redis.call('MGET', %2$s)
      for i = 1, #current do
        local held, value, ttl = ARGV[3 * i - 2], ARGV[3 * i - 1], ARGV[3 * i]
        local head = current[i] and current[i]:sub(1, #held)
        applied[i] = (head == held or head == value:sub(1, #held)) and '1' or '0'
        if head ~= held then
        elseif value == '' then redis.call('DEL', %1$s)
        elseif not redis.pcall('SET', %1$s, value, 'PX', ttl).err then
        elseif value == current[i] then redis.call('PEXPIRE', %1$s, ttl)
        else
          local left = redis.call('PTTL', %1$s)
          redis.call('PEXPIRE', %1$s, left)
          redis.call('SET', %1$s, value, 'PX', ttl)
        end
      end
      return table.concat(applied)""";

  private static final byte[] MANY_KEYS =
      SCRIPT.formatted("KEYS[i]", "unpack(KEYS)").getBytes(UTF_8);

  /** Alibaba Cloud's proxy refuses a script that names a key in any other way. */
  private static final byte[] ONE_KEY = SCRIPT.formatted("KEYS[1]", "KEYS[1]").getBytes(UTF_8);

  // These keep one script from holding Redis up for more than about a millisecond.
  private static final int MAX_BATCH = 200;
  private static final int MAX_GATHERED_RESULT = 4_096;

  private final Commands commands;
  private final Gathering<Waiting> waiting = new Gathering<>();
  private volatile boolean sharded;

  Updates(Commands commands) {
    this.commands = commands;
  }

  boolean isSharded() {
    return sharded;
  }

  /**
   * Changes that arrive while the client is busy share a script. One that is alone is not delayed.
   */
  CompletableFuture<Boolean> write(Change change) {
    if (sharded || change.result().length > MAX_GATHERED_RESULT) {
      return alone(change);
    }
    Waiting write = new Waiting(change, new CompletableFuture<>());
    if (waiting.add(write)) {
      commands.soon(() -> send(waiting.take()));
    }
    return write.applied;
  }

  List<CompletableFuture<Boolean>> writeAll(List<Change> changes) {
    List<Waiting> writes =
        changes.stream().map(change -> new Waiting(change, new CompletableFuture<>())).toList();
    send(writes);
    return writes.stream().map(Waiting::applied).toList();
  }

  private void send(List<Waiting> writes) {
    try {
      if (sharded || writes.size() == 1) {
        writes.forEach(write -> write.follow(alone(write.change)));
        return;
      }
      for (int start = 0; start < writes.size(); start += MAX_BATCH) {
        sendTogether(writes.subList(start, Math.min(start + MAX_BATCH, writes.size())));
      }
    } catch (RuntimeException failure) {
      writes.forEach(write -> write.applied.completeExceptionally(failure));
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Each write has a future of its own.
  private void sendTogether(List<Waiting> batch) {
    eval(MANY_KEYS, batch.stream().map(Waiting::change).toList())
        .whenComplete(
            (applied, failure) -> {
              for (int i = 0; i < batch.size(); i++) {
                Waiting write = batch.get(i);
                if (failure != null && !refusesManyKeys(failure)) {
                  write.applied.completeExceptionally(failure);
                } else if (applied != null && applied[i] == '1') {
                  write.applied.complete(true);
                } else {
                  write.follow(againAlone(write.change, failure != null));
                }
              }
            });
  }

  /** As a cluster does, or a proxy before one, when keys lie in several slots or cannot be told. */
  private static boolean refusesManyKeys(Throwable failure) {
    String message = Commands.messageOf(failure);
    return message.toLowerCase(Locale.ROOT).contains("slot") || message.contains("KEYS");
  }

  /** Some proxies send a script to its first key's shard, where the other keys seem to be gone. */
  private CompletableFuture<Boolean> againAlone(Change change, boolean refused) {
    return alone(change)
        .thenApply(
            applied -> {
              if (applied || refused) {
                sharded = true;
              }
              return applied;
            });
  }

  private CompletableFuture<Boolean> alone(Change change) {
    return eval(ONE_KEY, List.of(change)).thenApply(applied -> requireNonNull(applied)[0] == '1');
  }

  private CompletableFuture<byte @Nullable []> eval(byte[] script, List<Change> changes) {
    List<byte[]> keys = new ArrayList<>(changes.size());
    List<byte[]> arguments = new ArrayList<>(3 * changes.size());
    for (Change change : changes) {
      State state = change.state();
      keys.add(change.key().getBytes(UTF_8));
      arguments.add(Values.head(State.RUNNING, change.owner()));
      arguments.add(
          state == null
              ? new byte[0]
              : Values.of(state, change.owner(), change.ttl(), change.result()));
      arguments.add(Values.millis(change.ttl()));
    }
    return commands.evalUrgent(script, keys, arguments);
  }

  private record Waiting(Change change, CompletableFuture<Boolean> applied) {

    @SuppressWarnings("FutureReturnValueIgnored") // Its outcome is passed on.
    void follow(CompletableFuture<Boolean> answer) {
      answer.whenComplete(
          (value, failure) -> {
            if (failure == null) {
              applied.complete(value);
            } else {
              applied.completeExceptionally(failure);
            }
          });
    }
  }
}
