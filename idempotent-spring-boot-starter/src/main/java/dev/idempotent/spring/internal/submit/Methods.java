package dev.idempotent.spring.internal.submit;

import dev.idempotent.spring.internal.run.AnnotatedMethod;
import dev.idempotent.spring.internal.run.CallStyle;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.util.ReflectionUtils;

/** What this package's annotations ask about a method. */
final class Methods {

  private Methods() {}

  /** These annotations have no name to set, so overloads are kept apart by their parameters. */
  static String operationName(String kind, AnnotatedMethod method) {
    String name = method.method().getName();
    int namesakes =
        ReflectionUtils.getUniqueDeclaredMethods(
                method.beanClass(), other -> !other.isSynthetic() && other.getName().equals(name))
            .length;
    return kind + "." + (namesakes > 1 ? method.toString().replace(" ", "") : method.defaultName());
  }

  static void refuseListener(AnnotatedMethod method, BeanFactory beans) {
    if (beans.getBeanProvider(CallStyle.class).stream()
        .anyMatch(style -> style.needsKey() && style.matches(method))) {
      throw new IllegalArgumentException(
          "a listener would have each refused message delivered again; use @Idempotent with a key");
    }
  }

  /** WebFlux looks its dispatcher up by this name. */
  static boolean onWebFlux(BeanFactory beans) {
    return beans.containsBean("webHandler");
  }
}
