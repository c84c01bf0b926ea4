package dev.idempotent.spring.internal.policy;

import dev.idempotent.spring.HandlesMessages;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Why a method counts as a handler of messages.
 *
 * @param kafkaOrRabbit it has one of their annotations, which the first release knew too
 * @param otherBroker it is a listener of JMS, SQS or RocketMQ, or a Spring Cloud Stream function.
 *     The first release guarded those as plain methods.
 * @param subscriber what its {@link HandlesMessages} says, or null if it has none
 */
public record ListenerMethod(
    boolean kafkaOrRabbit, boolean otherBroker, @Nullable String subscriber) {

  private static final List<String> KAFKA_AND_RABBIT =
      List.of(
          "org.springframework.kafka.annotation.KafkaListener",
          "org.springframework.kafka.annotation.KafkaHandler",
          "org.springframework.amqp.rabbit.annotation.RabbitListener",
          "org.springframework.amqp.rabbit.annotation.RabbitHandler");

  public static ListenerMethod of(AnnotatedMethod method) {
    return new ListenerMethod(
        KAFKA_AND_RABBIT.stream().anyMatch(method::has),
        method.has("org.springframework.jms.annotation.JmsListener")
            || isSqs(method)
            || isRocketMq(method)
            || StreamFunctions.mayBeOne(method),
        method
            .annotations()
            .get(HandlesMessages.class)
            .getValue("value", String.class)
            .orElse(null));
  }

  static boolean isSqs(AnnotatedMethod method) {
    return method.has("io.awspring.cloud.sqs.annotation.SqsListener") || isSqsHandler(method);
  }

  /** Returns whether it is one of the handlers of a class that has {@code @SqsListener}. */
  public static boolean isSqsHandler(AnnotatedMethod method) {
    // By name, since Spring Cloud AWS 3 lacks it.
    return method.has("io.awspring.cloud.sqs.annotation.SqsHandler");
  }

  private static boolean isRocketMq(AnnotatedMethod method) {
    return method.method().getName().equals("onMessage")
        && method.method().getParameterCount() == 1
        && Stream.of("RocketMQListener", "RocketMQReplyListener")
            .anyMatch(
                name ->
                    AnnotatedMethod.isA(
                        method.beanClass(), "org.apache.rocketmq.spring.core." + name));
  }

  /** Returns whether the user has said that it handles messages. */
  public boolean isMarked() {
    return subscriber != null;
  }

  /** Returns whether it is refused if it cannot be guarded as a listener. Others stay plain. */
  boolean isStrict() {
    return kafkaOrRabbit || isMarked();
  }

  boolean isAny() {
    return isStrict() || otherBroker;
  }
}
