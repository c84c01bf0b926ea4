package dev.idempotent.spring.internal.messaging;

import static dev.idempotent.spring.internal.compat.LibraryMember.RABBIT_ACK;
import static dev.idempotent.spring.internal.compat.LibraryMember.RABBIT_NACK;
import static dev.idempotent.spring.internal.compat.LibraryMember.RABBIT_RECOVER;
import static dev.idempotent.spring.internal.compat.LibraryMember.RABBIT_REJECT;

import com.rabbitmq.client.Channel;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.springframework.amqp.rabbit.connection.ChannelProxy;

/**
 * Sees the manual acknowledgements on one container's channels. One of them may come from any
 * thread, during a later message, and cover all earlier ones.
 */
final class RabbitAcks {

  private final Map<Channel, NavigableMap<Long, CompletableFuture<Boolean>>> open =
      new ConcurrentHashMap<>();

  /** Returns the future answer to a message. */
  CompletableFuture<Boolean> expect(Channel channel, long tag) {
    open.keySet().removeIf(known -> !known.isOpen());
    return tagsOf(channel).computeIfAbsent(tag, first -> new CompletableFuture<>());
  }

  void forget(Channel channel, long tag) {
    tagsOf(channel).remove(tag);
  }

  /** Returns the channel to give to the application. */
  Channel watch(Channel channel) {
    NavigableMap<Long, CompletableFuture<Boolean>> tags = tagsOf(channel);
    return (Channel)
        Delivery.watch(
            channel,
            (method, values) -> {
              if (RABBIT_RECOVER.is(method)) {
                answer(tags, false);
              } else if (RABBIT_ACK.is(method)
                  || RABBIT_NACK.is(method)
                  || RABBIT_REJECT.is(method)) {
                long tag = (Long) Objects.requireNonNull(values[0]);
                boolean multiple = !RABBIT_REJECT.is(method) && Boolean.TRUE.equals(values[1]);
                answer(
                    multiple && tag == 0 ? tags : tags.subMap(multiple ? 0 : tag, true, tag, true),
                    RABBIT_ACK.is(method));
              }
            });
  }

  private static void answer(NavigableMap<Long, CompletableFuture<Boolean>> tags, boolean acked) {
    for (var each = tags.pollFirstEntry(); each != null; each = tags.pollFirstEntry()) {
      each.getValue().complete(acked);
    }
  }

  private NavigableMap<Long, CompletableFuture<Boolean>> tagsOf(Channel channel) {
    return open.computeIfAbsent(real(channel), first -> new ConcurrentSkipListMap<>());
  }

  /**
   * A cached channel outlives the real one, whose successor has no transaction and counts from 1
   * again.
   */
  static Channel real(Channel channel) {
    return channel instanceof ChannelProxy cached
        ? Objects.requireNonNullElse(cached.getTargetChannel(), channel)
        : channel;
  }
}
