package dev.idempotent.spring.internal.http.problem;

import dev.idempotent.IdempotencyException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.http.MediaType;
import org.springframework.web.method.ControllerAdviceBean;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.method.annotation.ExceptionHandlerMappingInfo;
import org.springframework.web.method.annotation.ExceptionHandlerMethodResolver;

/**
 * Finds the application's {@code @ExceptionHandler} for one of our own types. Spring would take the
 * first advice with any match, so a catch-all could hide both that handler and our status.
 */
final class OwnHandlers {

  private final List<ControllerAdviceBean> advice;
  private final Map<Class<?>, ExceptionHandlerMethodResolver> resolvers = new ConcurrentHashMap<>();

  /** Passes over advice of the {@code ignored} classes. */
  OwnHandlers(ApplicationContext context, Class<?>... ignored) {
    this.advice =
        ControllerAdviceBean.findAnnotatedBeans(context).stream()
            .filter(bean -> !Arrays.asList(ignored).contains(bean.getBeanType()))
            .toList();
  }

  /** Looks in each advice that applies, for a handler of any type, as Spring would. */
  @Nullable HandlerMethod findInAdvice(@Nullable HandlerMethod controller, Throwable thrown) {
    for (ControllerAdviceBean bean : advice) {
      Class<?> type = bean.getBeanType();
      if (type != null
          && bean.isApplicableToBeanType(controller == null ? null : controller.getBeanType())) {
        Method method =
            resolvers
                .computeIfAbsent(type, ExceptionHandlerMethodResolver::new)
                .resolveMethodByThrowable(thrown);
        if (method != null) {
          return new HandlerMethod(bean.resolveBean(), method);
        }
      }
    }
    return null;
  }

  /** Looks in the controller, then in each advice that applies to it. */
  @Nullable HandlerMethod find(
      @Nullable HandlerMethod controller, IdempotencyException error, List<MediaType> accepted) {
    Class<?> controllerType = controller == null ? null : controller.getBeanType();
    Method local = find(controllerType, error, accepted);
    if (controller != null && local != null) {
      return new HandlerMethod(controller.getBean(), local);
    }
    for (ControllerAdviceBean bean : advice) {
      Method method =
          bean.isApplicableToBeanType(controllerType)
              ? find(bean.getBeanType(), error, accepted)
              : null;
      if (method != null) {
        return new HandlerMethod(bean.resolveBean(), method);
      }
    }
    return null;
  }

  private @Nullable Method find(
      @Nullable Class<?> type, IdempotencyException error, List<MediaType> accepted) {
    if (type == null) {
      return null;
    }
    ExceptionHandlerMethodResolver resolver =
        resolvers.computeIfAbsent(type, ExceptionHandlerMethodResolver::new);
    for (MediaType mediaType : accepted.isEmpty() ? List.of(MediaType.ALL) : accepted) {
      ExceptionHandlerMappingInfo mapping =
          resolver.resolveExceptionMappingByExceptionType(error.getClass(), mediaType);
      if (mapping != null
          && mapping.getExceptionTypes().stream()
              .anyMatch(
                  handled ->
                      handled.isInstance(error)
                          && IdempotencyException.class.isAssignableFrom(handled))) {
        return mapping.getHandlerMethod();
      }
    }
    return null;
  }
}
