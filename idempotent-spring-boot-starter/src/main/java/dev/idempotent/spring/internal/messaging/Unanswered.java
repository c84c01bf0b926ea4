package dev.idempotent.spring.internal.messaging;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The messages of one RabbitMQ channel or Kafka partition that still await their manual
 * acknowledgement, by delivery tag or offset. One answer may cover many, and come from any thread.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Nobody waits for an answer that we give.
final class Unanswered {

  /** Some Kafka listeners never acknowledge. */
  private static final int MOST = 10_000;

  /** The keys whose work has ended, and that wait for one of these messages. */
  final Map<String, OpenKey> keys = new ConcurrentHashMap<>();

  private final NavigableMap<Long, CompletableFuture<Boolean>> answers = new TreeMap<>();

  /** Returns the future answer to a message. */
  synchronized CompletableFuture<Boolean> expect(long position) {
    return answers.computeIfAbsent(position, first -> new CompletableFuture<>());
  }

  /** Bounds what is kept. The key of a message that is dropped is freed after its lease. */
  synchronized void trim() {
    if (answers.size() > MOST) {
      answers.pollFirstEntry();
    }
  }

  synchronized void forget(long position) {
    CompletableFuture<Boolean> answer = answers.remove(position);
    // Drop its key too, or a redelivery would be skipped as a duplicate of this attempt.
    keys.values().removeIf(key -> key.acknowledged() == answer);
  }

  synchronized boolean reaches(long position) {
    return answers.ceilingKey(position) != null;
  }

  /** Returns the future answer to the message before this one, or null if none is open. */
  synchronized @Nullable CompletableFuture<Boolean> before(long position) {
    var earlier = answers.lowerEntry(position);
    return earlier == null ? null : earlier.getValue();
  }

  /** Notes the answer to a range of messages, with both its ends. */
  synchronized void answer(long from, long to, boolean acknowledged) {
    var covered = answers.subMap(from, true, to, true);
    for (var each = covered.pollFirstEntry(); each != null; each = covered.pollFirstEntry()) {
      each.getValue().complete(acknowledged);
    }
  }

  /**
   * Answers a skipped message once its cue has ended, unless the application's own answer has
   * covered it by then. RabbitMQ closes a channel that answers a message twice.
   */
  void answerAfter(CompletableFuture<Boolean> cue, long position, Consumer<Boolean> answer) {
    cue.thenAcceptAsync(
        acknowledged -> {
          synchronized (this) {
            if (answers.containsKey(position)) {
              answer.accept(acknowledged);
            }
          }
        });
  }

  /** {@code done} ends once the key has been completed (true) or freed (false). */
  @SuppressWarnings("ArrayRecordComponent") // Never compared by content.
  record OpenKey(
      byte[] receipt, CompletableFuture<Boolean> acknowledged, CompletableFuture<Boolean> done) {}
}
