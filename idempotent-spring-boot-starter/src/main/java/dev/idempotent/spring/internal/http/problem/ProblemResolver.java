package dev.idempotent.spring.internal.http.problem;

import static java.util.Objects.requireNonNull;

import dev.idempotent.IdempotencyException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.http.converter.HttpMessageConverter;
import org.springframework.http.server.ServletServerHttpResponse;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.context.request.ServletWebRequest;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.handler.HandlerExceptionResolverComposite;
import org.springframework.web.servlet.mvc.method.annotation.ExceptionHandlerExceptionResolver;
import org.springframework.web.servlet.mvc.method.annotation.ServletInvocableHandlerMethod;

/**
 * Answers our errors before any catch-all advice can, unless the application handles them by name.
 */
public final class ProblemResolver implements HandlerExceptionResolver, Ordered {

  private final ApplicationContext context;
  private final Supplier<OwnHandlerResolver> own;

  public ProblemResolver(ApplicationContext context) {
    this.context = context;
    this.own = SingletonSupplier.of(() -> new OwnHandlerResolver(context));
  }

  /** Spring's resolvers are at 0. */
  @Override
  public int getOrder() {
    return -1;
  }

  @Override
  public @Nullable ModelAndView resolveException(
      HttpServletRequest request,
      HttpServletResponse response,
      @Nullable Object handler,
      Exception failure) {
    if (!(failure instanceof IdempotencyException error) || response.isCommitted()) {
      return null;
    }
    Problem problem = new Problem(error, request.getRequestURI());
    problem.retryAfter().ifPresent(seconds -> response.setHeader(HttpHeaders.RETRY_AFTER, seconds));
    ModelAndView handled = own.get().resolveException(request, response, handler, failure);
    if (handled != null) {
      return handled;
    }
    List<MediaType> accepted = Problem.accepted(request.getHeader(HttpHeaders.ACCEPT));
    try {
      HttpMessageConverter<Object> json = Problem.prefersHtml(accepted) ? null : jsonConverter();
      if (json == null) {
        request.setAttribute(Problem.PAGE_MESSAGE, error.getMessage());
        response.sendError(error.getStatus(), error.getMessage());
      } else {
        JsonAnswer answer = JsonAnswer.of(problem, context);
        response.setStatus(answer.status().value());
        answer
            .headers()
            .forEach((name, values) -> values.forEach(v -> response.addHeader(name, v)));
        json.write(answer.body(), answer.type(), new ServletServerHttpResponse(response));
      }
    } catch (IOException clientIsGone) {
      // There is nobody left to tell.
    }
    return new ModelAndView();
  }

  @SuppressWarnings("unchecked") // It has just said that it can write a map.
  private @Nullable HttpMessageConverter<Object> jsonConverter() {
    return (HttpMessageConverter<Object>)
        own.get().getMessageConverters().stream()
            .filter(
                converter -> converter.canWrite(LinkedHashMap.class, MediaType.APPLICATION_JSON))
            .findFirst()
            .orElse(null);
  }

  /** The application's own resolver, narrowed to handlers that name one of our types. */
  private static final class OwnHandlerResolver extends ExceptionHandlerExceptionResolver {
    private final OwnHandlers handlers;

    OwnHandlerResolver(ApplicationContext context) {
      handlers = new OwnHandlers(context);
      context
          .getBeanProvider(HandlerExceptionResolver.class)
          .orderedStream()
          .flatMap(
              bean ->
                  bean instanceof HandlerExceptionResolverComposite all
                      ? all.getExceptionResolvers().stream()
                      : Stream.of(bean))
          .filter(ExceptionHandlerExceptionResolver.class::isInstance)
          .map(ExceptionHandlerExceptionResolver.class::cast)
          .findFirst()
          .ifPresent(
              theirs -> {
                setMessageConverters(theirs.getMessageConverters());
                setArgumentResolvers(requireNonNull(theirs.getArgumentResolvers()).getResolvers());
                setReturnValueHandlers(
                    requireNonNull(theirs.getReturnValueHandlers()).getHandlers());
              });
    }

    @Override
    protected @Nullable ServletInvocableHandlerMethod getExceptionHandlerMethod(
        @Nullable HandlerMethod controller, Exception failure, ServletWebRequest request) {
      List<MediaType> accepted = Problem.accepted(request.getHeader(HttpHeaders.ACCEPT));
      HandlerMethod handler = handlers.find(controller, (IdempotencyException) failure, accepted);
      return handler == null ? null : new ServletInvocableHandlerMethod(handler);
    }
  }
}
