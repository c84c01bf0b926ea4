package dev.idempotent.spring.internal.policy;

import jakarta.jms.JMSException;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.rocketmq.common.message.MessageExt;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.messaging.Message;

/** Of a listener's arguments, what is the same on every delivery: all that a replay compares. */
public final class Payloads {

  private static final List<String> MACHINERY =
      List.of(
          "com.rabbitmq.",
          "io.awspring.cloud.sqs.",
          "jakarta.jms.",
          "org.apache.rocketmq.common.",
          "org.springframework.jms.",
          "software.amazon.awssdk.services.sqs.",
          "org.apache.kafka.clients.",
          "org.springframework.amqp.",
          "org.springframework.kafka.",
          "org.springframework.messaging.");

  private static final String ANNOTATIONS = "org.springframework.messaging.handler.annotation.";
  private static final List<String> ACKNOWLEDGING =
      List.of(
          "com.rabbitmq.client.Channel",
          "io.awspring.cloud.sqs.listener.acknowledgement.Acknowledgement",
          "org.apache.kafka.clients.consumer.Consumer",
          "org.springframework.kafka.support.Acknowledgment",
          "org.springframework.messaging.Message");

  private final List<UnaryOperator<Object>> readers;

  Payloads(AnnotatedMethod method) {
    readers =
        IntStream.range(0, method.method().getParameterCount())
            .mapToObj(i -> reader(new MethodParameter(method.method(), i)))
            .toList();
  }

  @Nullable Object[] of(@Nullable Object[] arguments) {
    @Nullable Object[] payloads = new Object[arguments.length];
    for (int i = 0; i < arguments.length; i++) {
      Object argument = arguments[i];
      payloads[i] = argument == null ? null : readers.get(i).apply(argument);
    }
    return payloads;
  }

  /** Returns whether the method is given a means of acknowledging its message. */
  public static boolean canAcknowledge(AnnotatedMethod method) {
    return ACKNOWLEDGING.stream().anyMatch(method::takes) || allHeadersAt(method) >= 0;
  }

  /** Returns the index of the parameter that is a map of all headers, or -1. */
  public static int allHeadersAt(AnnotatedMethod method) {
    return IntStream.range(0, method.method().getParameterCount())
        .filter(i -> isAllHeaders(new MethodParameter(method.method(), i)))
        .findFirst()
        .orElse(-1);
  }

  static boolean isAllHeaders(MethodParameter parameter) {
    return MergedAnnotations.from(parameter.getParameterAnnotations())
            .isPresent(ANNOTATIONS + "Headers")
        || AnnotatedMethod.isA(
            parameter.getParameterType(), "org.springframework.messaging.MessageHeaders");
  }

  /** Returns the name of the one header that the parameter takes, or null. */
  static @Nullable String headerOf(MethodParameter parameter) {
    return MergedAnnotations.from(parameter.getParameter())
        .get(ANNOTATIONS + "Header")
        .getValue("name", String.class)
        .map(name -> name.isEmpty() ? parameter.getParameter().getName() : name)
        .orElse(null);
  }

  /** Returns whether the parameter is a broker's object or the headers, and so no mere payload. */
  static boolean isMachinery(MethodParameter parameter) {
    // In a batch listener's key, a list stands for its element.
    ResolvableType list = ResolvableType.forMethodParameter(parameter).asCollection();
    Class<?> type = list.getGeneric().resolve(parameter.getParameterType());
    return MACHINERY.stream().anyMatch(type.getName()::startsWith) || isAllHeaders(parameter);
  }

  // Types go by name, since any broker's classes may be absent.
  private static UnaryOperator<Object> reader(MethodParameter parameter) {
    String type = parameter.getParameterType().getName();
    return switch (type) {
      case "org.apache.kafka.clients.consumer.ConsumerRecord" ->
          record -> ((ConsumerRecord<?, ?>) record).value();
      case "org.springframework.amqp.core.Message" ->
          message -> ((org.springframework.amqp.core.Message) message).getBody();
      case "org.springframework.messaging.Message" ->
          message -> ((Message<?>) message).getPayload();
      case "org.apache.rocketmq.common.message.MessageExt" ->
          message -> ((MessageExt) message).getBody();
      case "jakarta.jms.Message",
          "jakarta.jms.TextMessage",
          "jakarta.jms.BytesMessage",
          "jakarta.jms.MapMessage" ->
          JmsBodies::of;

      default ->
          isMachinery(parameter) || headerOf(parameter) != null
              ? other -> ""
              : UnaryOperator.identity();
    };
  }

  /** Kept apart, since catching JMSException makes the JVM load it, and JMS is optional. */
  private static final class JmsBodies {
    static Object of(Object message) {
      try {
        return Objects.requireNonNullElse(
            ((jakarta.jms.Message) message).getBody(Object.class), "");
      } catch (JMSException unreadable) {
        throw new IllegalStateException(
            "The message's body cannot be compared; set compare", unreadable);
      }
    }
  }
}
