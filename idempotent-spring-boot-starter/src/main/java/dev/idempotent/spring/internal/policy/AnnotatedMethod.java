package dev.idempotent.spring.internal.policy;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.http.HttpStatus;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ClassUtils;

/**
 * A bean's method, and what its annotations say about how it is called.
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

  /** Returns whether the class is Spring's own, whose methods may refer to absent classes. */
  public static boolean isSprings(Class<?> type) {
    // Applications that began as one of Spring's samples keep its package.
    return type.getName().startsWith("org.springframework.")
        && !type.getName().startsWith("org.springframework.samples.");
  }

  /** Returns whether the annotation of this type is on the method's class, and covers it. */
  boolean inherits(Policy.Type type) {
    return type.goesOnClasses()
        && classAnnotations().isPresent(type.annotation())
        && Controllers.handlesAny(this, Coverage.POST_AND_PATCH);
  }

  /** Returns whether the method has the annotation of this type. */
  public boolean declares(Policy.Type type) {
    return annotations().isPresent(type.annotation())
        && (type != Policy.Type.LISTENER || ListenerMethod.of(this).isAny());
  }

  /**
   * Returns whether the annotation of this name is here, on what this overrides, or on those
   * annotations.
   */
  public boolean has(String annotation) {
    return annotations().isPresent(annotation);
  }

  MergedAnnotations annotations() {
    return MergedAnnotations.from(method, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY);
  }

  MergedAnnotations classAnnotations() {
    return MergedAnnotations.from(beanClass, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY);
  }

  /** Returns the declarations whose parameter names an annotation's expressions may use. */
  List<Method> declarations(Class<? extends Annotation> annotation) {
    return annotations().get(annotation).getSource() instanceof Method annotated
        ? List.of(annotated, method)
        : List.of(method);
  }

  /** Returns the return type as it is written, with the bean's own type arguments filled in. */
  public ResolvableType returnType() {
    ResolvableType type = ResolvableType.forMethodReturnType(method, beanClass);
    return suspends() && type.toClass().getName().equals("kotlin.Unit")
        ? ResolvableType.forClass(void.class)
        : type;
  }

  /**
   * Returns whether this is a Kotlin {@code suspend} function. Advice gets a publisher from one.
   */
  public boolean suspends() {
    return KotlinDetector.isSuspendingFunction(method);
  }

  /** Returns whether its work is a coroutine: it suspends, or returns a {@code Flow}. */
  public boolean isCoroutine() {
    return suspends() || method.getReturnType().getName().equals(ResultKind.FLOW);
  }

  /** Returns whether a parameter is of the type of this name, which may be absent. */
  boolean takes(String type) {
    return Stream.of(method.getParameterTypes()).anyMatch(parameter -> isA(parameter, type));
  }

  /** Returns whether the type is or extends the one of this name, which may be absent. */
  public static boolean isA(Class<?> type, String name) {
    ClassLoader loader = AnnotatedMethod.class.getClassLoader();
    return ClassUtils.isPresent(name, loader)
        && ClassUtils.resolveClassName(name, loader).isAssignableFrom(type);
  }

  boolean isHandler() {
    return has(Controllers.REQUEST_MAPPING) || has(Controllers.HTTP_EXCHANGE);
  }

  /** Returns the status in a handler's {@code @ResponseStatus} or its class's, or else 0. */
  int declaredStatus() {
    String name = "org.springframework.web.bind.annotation.ResponseStatus";
    return isHandler() && isUnder(name)
        ? (has(name) ? annotations() : classAnnotations())
            .get(name)
            .getEnum("code", HttpStatus.class)
            .value()
        : 0;
  }

  boolean isListener() {
    return ListenerMethod.of(this).isStrict();
  }

  /** Returns whether the annotation of this name is on the method or on its bean. */
  boolean isUnder(String annotation) {
    return has(annotation) || classAnnotations().isPresent(annotation);
  }

  /** Returns whether a proxy can intercept it. */
  boolean isOverridable() {
    return (method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL)) == 0;
  }

  boolean isAsync() {
    return isUnder(Async.class.getName());
  }

  /** Returns the namespace of an operation that names none. */
  String defaultName() {
    return beanClass.getName() + "." + method.getName();
  }

  @Override
  public String toString() {
    return Arrays.stream(method.getParameterTypes())
        .map(Class::getSimpleName)
        .collect(Collectors.joining(", ", defaultName() + "(", ")"));
  }
}
