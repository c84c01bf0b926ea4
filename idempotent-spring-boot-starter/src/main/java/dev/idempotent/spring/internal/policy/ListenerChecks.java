package dev.idempotent.spring.internal.policy;

import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import java.lang.reflect.Method;
import java.util.regex.Pattern;
import org.springframework.core.MethodParameter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.messaging.Message;
import org.springframework.messaging.handler.annotation.Header;

/** Refuses listener methods that cannot be guarded. */
final class ListenerChecks {
  private static final String PER_DELIVERY = "(id|amqp_deliveryTag)";
  private static final String READS_PER_DELIVERY =
      "(\\??\\.(id\\b|getId\\(|get\\('%1$s'\\))|\\[['\"]?%1$s['\"]?])".formatted(PER_DELIVERY);

  private ListenerChecks() {}

  static void run(Declaration declared) {
    AnnotatedMethod method = declared.method;
    Class<?> result = method.returnType().toClass();
    Checks.refuseIf(
        declared.key.isEmpty(),
        "a listener needs a key, such as the message's id or a business field");
    Checks.refuseIf(
        declared.kind.endsLater()
            || method.isAsync()
            || ReactiveAdapterRegistry.getSharedInstance().getAdapter(result) != null,
        "an asynchronous listener's message cannot be held back until its work is done; do the work"
            + " on the listener's thread, and raise its concurrency");
    Checks.refuseIf(
        result != void.class && declared.operation.onDuplicate() == OnDuplicate.SKIP,
        "a skipped duplicate would get no reply, even if the first was never sent; set"
            + " onDuplicate = REPLAY, or make the method void");
    Checks.refuseIf(
        result != void.class && result.isPrimitive(),
        "a message that has to wait has no " + result + " to reply with; return its wrapper type");
    for (Method declaration : method.declarations(Idempotent.class)) {
      for (int i = 0; i < declaration.getParameterCount(); i++) {
        Checks.refuseIf(
            readsPerDeliveryHeader(declared.key, new MethodParameter(declaration, i)),
            "key reads MessageHeaders.ID or the delivery tag, which are absent or new on each delivery; use a"
                + " business field, AmqpHeaders.MESSAGE_ID or a header that the producer sets");
      }
    }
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
    } else if (Payloads.isAllHeaders(parameter)) {
      path = READS_PER_DELIVERY;
    } else {
      return false;
    }
    String variable =
        "#(%s|[pa]%d)\\b".formatted(Pattern.quote(name), parameter.getParameterIndex());
    return Pattern.compile(variable + path).matcher(key).find();
  }
}
