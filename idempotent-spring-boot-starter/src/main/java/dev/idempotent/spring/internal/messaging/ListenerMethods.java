package dev.idempotent.spring.internal.messaging;

import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.spring.internal.run.AnnotatedMethod;
import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import org.springframework.core.MethodParameter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageHeaders;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.Headers;

/** Recognizes listener methods, and refuses those that cannot be guarded. */
final class ListenerMethods {

  static final String KAFKA_HANDLER = "org.springframework.kafka.annotation.KafkaHandler";
  static final String RABBIT_HANDLER = "org.springframework.amqp.rabbit.annotation.RabbitHandler";

  private static final List<String> ANNOTATIONS =
      List.of(
          "org.springframework.kafka.annotation.KafkaListener",
          "org.springframework.amqp.rabbit.annotation.RabbitListener",
          KAFKA_HANDLER,
          RABBIT_HANDLER);

  private static final String PER_DELIVERY = "(id|amqp_deliveryTag)";
  private static final String READS_PER_DELIVERY =
      "(\\??\\.(id\\b|getId\\(|get\\('%1$s'\\))|\\[['\"]?%1$s['\"]?])".formatted(PER_DELIVERY);

  private ListenerMethods() {}

  static boolean isListener(AnnotatedMethod method) {
    return ANNOTATIONS.stream().anyMatch(method.annotations()::isPresent);
  }

  /** An {@link IllegalArgumentException} says what is wrong and how to fix it. */
  static void check(AnnotatedMethod method, Operation operation) {
    Class<?> result = method.returnType().toClass();
    if (isAsynchronous(method, result)) {
      throw new IllegalArgumentException(
          "an asynchronous listener's message cannot be held back until its work is done; do the work"
              + " on the listener's thread, and raise its concurrency");
    }
    if (result != void.class && operation.onDuplicate() == OnDuplicate.SKIP) {
      throw new IllegalArgumentException(
          "a skipped duplicate would get no reply, even if the first was never sent; set"
              + " onDuplicate = REPLAY, or make the method void");
    }
    if (result != void.class && result.isPrimitive()) {
      throw new IllegalArgumentException(
          "a message that has to wait has no "
              + result
              + " to reply with; return its wrapper type");
    }
    String key = method.annotations().get(Idempotent.class).getString("key");
    for (Method declaration : method.declarations(Idempotent.class)) {
      for (int i = 0; i < declaration.getParameterCount(); i++) {
        if (readsPerDeliveryHeader(key, new MethodParameter(declaration, i))) {
          throw new IllegalArgumentException(
              "key reads MessageHeaders.ID or the delivery tag, which are absent or new on each delivery; use a"
                  + " business field, AmqpHeaders.MESSAGE_ID or a header that the producer sets");
        }
      }
    }
  }

  private static boolean isAsynchronous(AnnotatedMethod method, Class<?> result) {
    return Future.class.isAssignableFrom(result)
        || CompletionStage.class.isAssignableFrom(result)
        || ReactiveAdapterRegistry.getSharedInstance().getAdapter(result) != null
        || method.isSuspending()
        || method.isAsync();
  }

  private static boolean readsPerDeliveryHeader(String key, MethodParameter parameter) {
    String name = parameter.getParameter().getName();
    Header header =
        AnnotatedElementUtils.getMergedAnnotation(parameter.getParameter(), Header.class);
    String path;
    if (header != null && (header.name().isEmpty() ? name : header.name()).matches(PER_DELIVERY)) {
      path = "";
    } else if (Message.class.isAssignableFrom(parameter.getParameterType())) {
      path = "\\??\\.(headers|getHeaders\\(\\))" + READS_PER_DELIVERY;
    } else if (isAllHeaders(parameter)) {
      path = READS_PER_DELIVERY;
    } else {
      return false;
    }
    String variable =
        "#(%s|[pa]%d)\\b".formatted(Pattern.quote(name), parameter.getParameterIndex());
    return Pattern.compile(variable + path).matcher(key).find();
  }

  static boolean isAllHeaders(MethodParameter parameter) {
    return parameter.hasParameterAnnotation(Headers.class)
        || MessageHeaders.class.isAssignableFrom(parameter.getParameterType());
  }
}
