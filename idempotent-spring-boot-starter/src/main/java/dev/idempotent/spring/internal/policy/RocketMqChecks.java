package dev.idempotent.spring.internal.policy;

import java.time.Duration;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.MergedAnnotation;

/** Warns of settings under which a RocketMQ listener skips or dead-letters messages. */
final class RocketMqChecks {
  private static final Log LOG = LogFactory.getLog(RocketMqChecks.class);

  /** What RocketMQ makes of {@code maxReconsumeTimes = -1}, unless the listener is orderly. */
  private static final int DEFAULT_RETRIES = 16;

  private RocketMqChecks() {}

  static void run(AnnotatedMethod method, @Nullable Duration lease) {
    MergedAnnotation<?> settings =
        method
            .classAnnotations()
            .get("org.apache.rocketmq.spring.annotation.RocketMQMessageListener");
    if (!settings.isPresent()) {
      return;
    }
    if (has(settings, "messageModel", "BROADCASTING")) {
      LOG.warn(
          method
              + " gets broadcasts, but its instances share their keys, so only one of them handles each. Put the instance's name in the key.");
    }
    int retries = settings.getValue("maxReconsumeTimes", Integer.class).orElse(-1);
    long deliveries = 1L + (retries < 0 ? DEFAULT_RETRIES : retries);
    long minutes = settings.getLong("consumeTimeout");
    // An orderly listener's message is never taken back for lasting too long.
    boolean timesOut = !has(settings, "consumeMode", "ORDERLY");
    if (retries == 0) {
      LOG.warn(
          method
              + " has maxReconsumeTimes = 0, so a message that waits for its key is dead-lettered if the consumer stops or its consumeTimeout passes. Allow at least 1.");
    } else if (timesOut && lease != null && lease.toMinutes() / deliveries >= minutes) {
      LOG.warn(
          "%s allows %d deliveries of %d min, which a dead consumer's lease of %d s can use up. The waiting message is then dead-lettered. Shorten the lease, or raise consumeTimeout or maxReconsumeTimes."
              .formatted(method, deliveries, minutes, lease.toSeconds()));
    }
  }

  private static boolean has(MergedAnnotation<?> settings, String attribute, String constant) {
    return settings.getValue(attribute).map(Object::toString).filter(constant::equals).isPresent();
  }
}
