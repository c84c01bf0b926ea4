package dev.idempotent.spring.internal.policy;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** Finds the function beans that Spring Cloud Stream binds to a broker. */
final class StreamFunctions {

  private static final boolean PRESENT =
      ClassUtils.isPresent(
          "org.springframework.cloud.stream.binder.Binder", StreamFunctions.class.getClassLoader());

  private StreamFunctions() {}

  static boolean mayBeOne(AnnotatedMethod method) {
    String name = method.method().getName();
    return PRESENT
        && method.method().getParameterCount() == 1
        && ((name.equals("accept") && Consumer.class.isAssignableFrom(method.beanClass()))
            || (name.equals("apply") && Function.class.isAssignableFrom(method.beanClass())));
  }

  /** Returns whether the method is that of a function bean which gets no messages. */
  static boolean isUnbound(AnnotatedMethod method, ConfigurableListableBeanFactory beans) {
    // A factory method may declare a mere Consumer, and its bean may be yet to come.
    return mayBeOne(method)
        && bound(beans).stream()
            .map(name -> beans.getType(name, false))
            .noneMatch(
                type ->
                    type != null
                        && ClassUtils.getUserClass(type).isAssignableFrom(method.beanClass()));
  }

  /** Warns of plain guards in the beans that a function uses, since it may call them. */
  static void warnOfPlainGuards(ConfigurableListableBeanFactory beans, Policies policies) {
    for (String function : PRESENT ? bound(beans) : List.<String>of()) {
      for (String used : beans.getDependenciesForBean(function)) {
        Class<?> type = beans.containsBean(used) ? beans.getType(used, false) : null;
        policies
            .all()
            .filter(policy -> policy.type() == Policy.Type.IDEMPOTENT)
            .filter(policy -> type != null && policy.method().beanClass().isAssignableFrom(type))
            .forEach(
                policy ->
                    LogFactory.getLog(StreamFunctions.class)
                        .warn(
                            "If the Spring Cloud Stream function '"
                                + function
                                + "' calls "
                                + policy.method()
                                + ", a message is dropped when that method's guard refuses it, as after a crash or while the store is down. Add @HandlesMessages to the method."));
      }
    }
  }

  private static List<String> bound(ConfigurableListableBeanFactory beans) {
    Environment settings =
        beans.getBean(ConfigurableApplicationContext.ENVIRONMENT_BEAN_NAME, Environment.class);
    String definition = settings.getProperty("spring.cloud.function.definition", "");
    if (!definition.isBlank()) {
      return Stream.of(StringUtils.tokenizeToStringArray(definition, ";|,"))
          .filter(beans::containsBean)
          .toList();
    }
    List<String> functions =
        Stream.of(Consumer.class, Function.class, Supplier.class)
            .flatMap(type -> Stream.of(beans.getBeanNamesForType(type, true, false)))
            .filter(name -> !name.equals("functionRouter"))
            .toList();
    return functions.size() == 1
            && settings.getProperty("spring.cloud.stream.function.autodetect", Boolean.class, true)
        ? functions
        : List.of();
  }
}
