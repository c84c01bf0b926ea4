package dev.idempotent.spring.internal.messaging;

import static dev.idempotent.spring.internal.compat.LibraryMember.RABBIT_ACK;
import static dev.idempotent.spring.internal.compat.LibraryMember.RABBIT_NACK;
import static dev.idempotent.spring.internal.compat.LibraryMember.RABBIT_RECOVER;
import static dev.idempotent.spring.internal.compat.LibraryMember.RABBIT_REJECT;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.amqp.rabbit.connection.ChannelProxy;

/**
 * Sees the manual acknowledgements on one container's channels. One of them may come from any
 * thread, during a later message, and cover all earlier ones.
 */
final class RabbitAcks {

  private final Map<Channel, Unanswered> open = new ConcurrentHashMap<>();

  /** Returns the future answer to a message. */
  CompletableFuture<Boolean> expect(Channel channel, long tag) {
    open.keySet().removeIf(known -> !known.isOpen());
    return on(channel).expect(tag);
  }

  void forget(Channel channel, long tag) {
    on(channel).forget(tag);
  }

  /** Returns the channel to give to the application. */
  Channel watch(Channel channel) {
    Unanswered tags = on(channel);
    return (Channel)
        Delivery.watch(
            channel,
            (method, values) -> {
              if (RABBIT_RECOVER.is(method)) {
                tags.answer(0, Long.MAX_VALUE, false);
              } else if (isAnswer(method)) {
                long tag = (Long) Objects.requireNonNull(values[0]);
                boolean multiple = !RABBIT_REJECT.is(method) && Boolean.TRUE.equals(values[1]);
                tags.answer(
                    multiple ? 0 : tag,
                    multiple && tag == 0 ? Long.MAX_VALUE : tag,
                    RABBIT_ACK.is(method));
              }
            });
  }

  static boolean isAnswer(Method method) {
    return RABBIT_ACK.is(method) || RABBIT_NACK.is(method) || RABBIT_REJECT.is(method);
  }

  /** Acknowledges a skipped copy once its original's key is done, or else has it come again. */
  void follow(CompletableFuture<Boolean> original, Channel channel, long tag) {
    Channel real = real(channel);
    Unanswered tags = on(real);
    tags.answerAfter(
        original,
        tag,
        done -> {
          tags.forget(tag);
          try {
            if (done) {
              real.basicAck(tag, false);
            } else {
              real.basicReject(tag, true);
            }
          } catch (IOException closed) {
            // The broker takes back what a closed channel has not acknowledged.
          }
        });
  }

  Unanswered on(Channel channel) {
    return open.computeIfAbsent(real(channel), first -> new Unanswered());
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
