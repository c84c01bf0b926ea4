package dev.idempotent.spring.internal.run;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ClassUtils;

/**
 * A bean's method.
 *
 * @param method its most specific declaration
 * @param beanClass the class that the user wrote, behind all proxies
 */
public record AnnotatedMethod(Method method, Class<?> beanClass) {

  /** Resolves a method as it is called to the one that runs. */
  public static AnnotatedMethod of(Method called, Class<?> targetClass) {
    Class<?> type = ClassUtils.getUserClass(targetClass);
    // Repositories, HTTP clients and lambdas have no class of the user's, only the interface.
    boolean generated =
        Proxy.isProxyClass(type)
            || type.isHidden()
            || !called.getDeclaringClass().isAssignableFrom(targetClass);
    return generated
        ? new AnnotatedMethod(called, called.getDeclaringClass())
        : new AnnotatedMethod(AopUtils.getMostSpecificMethod(called, type), type);
  }

  /** Returns the annotations here, on what this overrides, and on those annotations. */
  public MergedAnnotations annotations() {
    return MergedAnnotations.from(method, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY);
  }

  /** Returns the declarations whose parameter names an annotation's expressions may use. */
  public List<Method> declarations(Class<? extends Annotation> annotation) {
    MergedAnnotation<?> found = annotations().get(annotation);
    return found.getSource() instanceof Method annotated
        ? List.of(annotated, method)
        : List.of(method);
  }

  /** Returns the return type, with the bean's own type arguments filled in. */
  public ResolvableType returnType() {
    return ResolvableType.forMethodReturnType(method, beanClass);
  }

  /** Returns whether the method handles HTTP requests. */
  public boolean isHandler() {
    return annotations().isPresent("org.springframework.web.bind.annotation.RequestMapping")
        || annotations().isPresent("org.springframework.web.service.annotation.HttpExchange");
  }

  /** Returns whether the annotation of this name is on the method or on its bean. */
  public boolean isUnder(String annotation) {
    return annotations().isPresent(annotation)
        || MergedAnnotations.from(beanClass, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY)
            .isPresent(annotation);
  }

  /** Returns whether Spring moves the method to an executor's thread. */
  public boolean isAsync() {
    return isUnder(Async.class.getName());
  }

  /** Returns whether the method is a Kotlin coroutine. */
  public boolean isSuspending() {
    return Arrays.stream(method.getParameterTypes())
        .anyMatch(parameter -> parameter.getName().equals("kotlin.coroutines.Continuation"));
  }

  /** Returns the namespace of an operation that names none. */
  public String defaultName() {
    return beanClass.getName() + "." + method.getName();
  }

  @Override
  public String toString() {
    return Arrays.stream(method.getParameterTypes())
        .map(Class::getSimpleName)
        .collect(Collectors.joining(", ", defaultName() + "(", ")"));
  }
}
