package dev.idempotent.spring.internal.http.problem;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.autoproxy.AbstractBeanFactoryAwareAdvisingPostProcessor;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.context.annotation.Role;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.reactive.function.server.ServerRequest;

/**
 * Shows our message on WebFlux's error page. Boot hides the messages of all exceptions, but ours
 * are written for the user. The page's model comes from the {@code ErrorAttributes} bean, Boot's or
 * the application's, which this advises: the interface has another name in each Boot generation.
 */
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
@SuppressWarnings("serial") // Post-processors are not serialized.
public final class ReactivePageMessage extends AbstractBeanFactoryAwareAdvisingPostProcessor {

  private static final Set<String> ERROR_ATTRIBUTES =
      Set.of(
          "org.springframework.boot.webflux.error.ErrorAttributes",
          "org.springframework.boot.web.reactive.error.ErrorAttributes");

  ReactivePageMessage() {
    advisor = new DefaultPointcutAdvisor((MethodInterceptor) ReactivePageMessage::addMessage);
    // The application may inject its bean by class.
    setProxyTargetClass(true);
  }

  @Override
  protected boolean isEligible(Class<?> type) {
    return isErrorAttributes(type) && canBeProxied(ClassUtils.getUserClass(type));
  }

  @Override
  public Object postProcessBeforeInitialization(Object bean, String beanName) {
    Class<?> type = AopUtils.getTargetClass(bean);
    if (isErrorAttributes(type) && !isEligible(type)) {
      LogFactory.getLog(ReactivePageMessage.class)
          .warn(
              "The error page cannot show why the guard refused a request, since "
                  + type.getName()
                  + " cannot be proxied. Make it and its methods non-final, with a constructor that is not private.");
    }
    return bean;
  }

  private static boolean isErrorAttributes(Class<?> type) {
    return ClassUtils.getAllInterfacesForClassAsSet(type).stream()
        .anyMatch(implemented -> ERROR_ATTRIBUTES.contains(implemented.getName()));
  }

  private static boolean canBeProxied(Class<?> type) {
    return !Modifier.isFinal(type.getModifiers())
        && !type.isSealed()
        && Stream.of(type.getDeclaredConstructors())
            .anyMatch(constructor -> !Modifier.isPrivate(constructor.getModifiers()))
        && Stream.of(
                ReflectionUtils.getUniqueDeclaredMethods(
                    type, ReflectionUtils.USER_DECLARED_METHODS))
            .mapToInt(Method::getModifiers)
            .noneMatch(
                flags ->
                    Modifier.isFinal(flags)
                        && !Modifier.isPrivate(flags)
                        && !Modifier.isStatic(flags));
  }

  private static @Nullable Object addMessage(MethodInvocation call) throws Throwable {
    Object result = call.proceed();
    if (result instanceof Map<?, ?> attributes
        && call.getArguments().length > 0
        && call.getArguments()[0] instanceof ServerRequest request
        && request.attributes().get(Problem.PAGE_MESSAGE) instanceof String message) {
      Map<String, Object> model = new LinkedHashMap<>();
      attributes.forEach((name, value) -> model.put((String) name, value));
      Problem.addMessage(model, message);
      return model;
    }
    return result;
  }
}
