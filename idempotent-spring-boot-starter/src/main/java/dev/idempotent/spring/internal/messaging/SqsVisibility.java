package dev.idempotent.spring.internal.messaging;

import dev.idempotent.spring.internal.policy.AnnotatedMethod;
import io.awspring.cloud.sqs.MessageHeaderUtils;
import io.awspring.cloud.sqs.listener.SqsHeaders;
import io.awspring.cloud.sqs.listener.SqsMessageListenerContainer;
import io.awspring.cloud.sqs.listener.Visibility;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.messaging.Message;

/** Keeps waiting SQS messages invisible, since each receipt counts towards their redrive. */
final class SqsVisibility {

  private static final Log LOG = LogFactory.getLog(SqsVisibility.class);
  private static final Duration DEFAULT = Duration.ofSeconds(30);

  private SqsVisibility() {}

  /** Returns a check of whether the messages may go on waiting. It also keeps them invisible. */
  static <T> BooleanSupplier holding(
      Supplier<List<Message<T>>> messages, SqsMessageListenerContainer<T> container) {
    Duration visibility = of(container);
    AtomicLong renewAt = new AtomicLong(System.nanoTime());
    return () -> {
      if (System.nanoTime() - renewAt.get() >= 0) {
        renewAt.set(System.nanoTime() + visibility.toNanos() / 3);
        messages.get().forEach(message -> keepInvisible(message, visibility));
      }
      return container.isRunning();
    };
  }

  /** Nothing is renewed during an attempt or a pause, which may start with two thirds left. */
  static void warnIfTooShort(
      SqsMessageListenerContainer<?> container,
      AnnotatedMethod method,
      Duration waitFor,
      Duration storeTimeout) {
    long gap =
        Collections.max(
            List.of(waitFor.toMillis(), storeTimeout.toMillis(), Delivery.LONGEST_PAUSE_MILLIS));
    long seconds = of(container).toSeconds();
    if (seconds * 2000 < gap * 3) {
      LOG.warn(
          "%s hides a waiting message for %d s at a time, but with its waitFor and idempotent.store-timeout, %d ms can pass before it does so again. The message may use up its receipts and be dead-lettered. Set messageVisibilitySeconds to at least %d%s."
              .formatted(
                  method,
                  seconds,
                  gap,
                  (gap + 499) / 500,
                  waitFor.toMillis() == gap ? ", or remove waitFor" : ""));
    }
  }

  private static Duration of(SqsMessageListenerContainer<?> container) {
    return Objects.requireNonNullElse(
        container.getContainerOptions().getMessageVisibility(), DEFAULT);
  }

  private static void keepInvisible(Message<?> message, Duration visibility) {
    try {
      MessageHeaderUtils.getHeader(
              message, SqsHeaders.SQS_VISIBILITY_TIMEOUT_HEADER, Visibility.class)
          .changeTo((int) visibility.toSeconds());
    } catch (RuntimeException refused) {
      LOG.warn(
          "A message that waits for its key could not be kept invisible, and may use up its receipts. Allow sqs:ChangeMessageVisibility. "
              + refused);
    }
  }
}
