package dev.idempotent.spring.internal.policy;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageHeaders;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.Headers;

/** Of a listener's arguments, what is the same on every delivery: all that a replay compares. */
final class Payloads {

  private static final List<String> MACHINERY =
      List.of(
          "com.rabbitmq.",
          "org.apache.kafka.clients.",
          "org.springframework.amqp.",
          "org.springframework.kafka.",
          "org.springframework.messaging.");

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

  static boolean isAllHeaders(MethodParameter parameter) {
    return parameter.hasParameterAnnotation(Headers.class)
        || MessageHeaders.class.isAssignableFrom(parameter.getParameterType());
  }

  // Types go by name, since either broker's classes may be absent.
  private static UnaryOperator<Object> reader(MethodParameter parameter) {
    String type = parameter.getParameterType().getName();
    return switch (type) {
      case "org.apache.kafka.clients.consumer.ConsumerRecord" ->
          record -> ((ConsumerRecord<?, ?>) record).value();
      case "org.springframework.amqp.core.Message" ->
          message -> ((org.springframework.amqp.core.Message) message).getBody();
      case "org.springframework.messaging.Message" ->
          message -> ((Message<?>) message).getPayload();
      default ->
          MACHINERY.stream().anyMatch(type::startsWith)
                  || isAllHeaders(parameter)
                  || AnnotatedElementUtils.isAnnotated(parameter.getParameter(), Header.class)
              ? other -> ""
              : UnaryOperator.identity();
    };
  }
}
