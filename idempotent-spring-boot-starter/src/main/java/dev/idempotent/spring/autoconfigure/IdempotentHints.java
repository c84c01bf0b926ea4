package dev.idempotent.spring.autoconfigure;

import dev.idempotent.spring.internal.compat.HealthApi;
import dev.idempotent.spring.internal.compat.LibraryMember;
import dev.idempotent.spring.internal.key.Expressions;
import dev.idempotent.spring.internal.policy.AnnotatedMethod;
import dev.idempotent.spring.internal.policy.GuardedMethods;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.ReflectionHints;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.beans.factory.aot.BeanRegistrationAotContribution;
import org.springframework.beans.factory.aot.BeanRegistrationAotProcessor;
import org.springframework.beans.factory.support.RegisteredBean;
import org.springframework.core.ResolvableType;
import org.springframework.core.env.Environment;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Tells Spring AOT, at build time, what we load and reflect on, also in guarded methods. */
final class IdempotentHints implements RuntimeHintsRegistrar, BeanRegistrationAotProcessor {

  @Override
  public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
    LibraryMember.registerHints(hints.reflection());
    HealthApi.find().ifPresent(health -> health.registerHints(hints));
    hints.reflection().registerType(Expressions.ROOT_TYPE, MemberCategory.INVOKE_PUBLIC_METHODS);
    // Unknown properties are found through the records' components.
    new BindingReflectionHintsRegistrar()
        .registerReflectionHints(hints.reflection(), IdempotentProperties.class);
    hints.resources().registerPattern("dev/idempotent/jdbc/*.sql");
  }

  @Override
  public @Nullable BeanRegistrationAotContribution processAheadOfTime(RegisteredBean bean) {
    Class<?> type = ClassUtils.getUserClass(bean.getBeanClass());
    if (AnnotatedMethod.isSprings(type)) {
      return null;
    }
    GuardedMethods pointcut =
        new GuardedMethods(
            bean.getBeanFactory()
                .getBeanProvider(Environment.class)
                .getIfUnique(StandardEnvironment::new));
    Method[] guarded =
        ReflectionUtils.getUniqueDeclaredMethods(type, method -> pointcut.matches(method, type));
    if (guarded.length == 0) {
      return null;
    }
    return (generation, code) -> {
      ReflectionHints hints = generation.getRuntimeHints().reflection();
      Set<Type> seen = new HashSet<>();
      for (Method method : guarded) {
        register(hints, ResolvableType.forMethodReturnType(method, type), seen);
        for (int index = 0; index < method.getParameterCount(); index++) {
          register(hints, ResolvableType.forMethodParameter(method, index, type), seen);
        }
      }
    };
  }

  /** Keys read properties, fingerprints read fields of any depth, and replay binds results. */
  private static void register(ReflectionHints hints, ResolvableType type, Set<Type> seen) {
    Class<?> raw = type.resolve();
    if (raw == null || !seen.add(type.getType())) {
      return;
    }
    for (ResolvableType generic : type.getGenerics()) {
      register(hints, generic, seen);
    }
    if (raw.isArray()) {
      register(hints, type.getComponentType(), seen);
    } else if (!raw.isPrimitive() && !raw.getName().startsWith("java.")) {
      new BindingReflectionHintsRegistrar().registerReflectionHints(hints, raw);
      ReflectionUtils.doWithFields(
          raw,
          field -> {
            hints.registerField(field);
            register(hints, ResolvableType.forField(field, type), seen);
          },
          field -> !Modifier.isStatic(field.getModifiers()));
    }
  }
}
