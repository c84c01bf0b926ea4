package dev.idempotent.spring.internal.http.problem;

import dev.idempotent.IdempotencyException;
import dev.idempotent.internal.guard.Causes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.context.ApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.MediaType;
import org.springframework.http.codec.HttpMessageWriter;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.ResponseBody;
import org.springframework.web.filter.reactive.ServerWebExchangeContextFilter;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.reactive.BindingContext;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.reactive.HandlerResultHandler;
import org.springframework.web.reactive.result.method.InvocableHandlerMethod;
import org.springframework.web.reactive.result.method.annotation.ModelMethodArgumentResolver;
import org.springframework.web.reactive.result.method.annotation.PrincipalMethodArgumentResolver;
import org.springframework.web.reactive.result.method.annotation.ResponseEntityResultHandler;
import org.springframework.web.reactive.result.method.annotation.ServerWebExchangeMethodArgumentResolver;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Answers our errors before any catch-all advice can. WebFlux lets no advice step aside, so this
 * one itself calls the application's handler where that is to win.
 */
@ControllerAdvice
@Order(Ordered.HIGHEST_PRECEDENCE)
public final class ProblemAdvice {

  private static final ResolvableType BODY = ResolvableType.forClass(LinkedHashMap.class);

  private final ApplicationContext context;
  private final Supplier<OwnHandlers> own;

  public ProblemAdvice(ApplicationContext context) {
    this.context = context;
    this.own = SingletonSupplier.of(() -> new OwnHandlers(context, ProblemAdvice.class));
  }

  /** With the exchange as a parameter, an error from here would not reach the error page. */
  @ExceptionHandler(IdempotencyException.class)
  @ResponseBody
  public Mono<Void> answer(Throwable thrown) {
    return Mono.deferContextual(
        view ->
            ServerWebExchangeContextFilter.getExchange(view)
                .filter(exchange -> !exchange.getResponse().isCommitted())
                .map(exchange -> answer(exchange, thrown))
                .orElseGet(() -> Mono.error(thrown)));
  }

  private Mono<Void> answer(ServerWebExchange exchange, Throwable thrown) {
    HandlerMethod controller =
        exchange.getAttribute(HandlerMapping.BEST_MATCHING_HANDLER_ATTRIBUTE)
                instanceof HandlerMethod method
            ? method
            : null;
    if (!(thrown instanceof IdempotencyException error)) {
      // Spring matches causes too, but an exception that wraps ours is the application's.
      HandlerMethod next = own.get().findInAdvice(controller, thrown);
      return next == null ? Mono.error(thrown) : call(next, exchange, thrown, controller);
    }
    Problem problem = new Problem(error, exchange.getRequest().getURI().getRawPath());
    HttpHeaders headers = exchange.getResponse().getHeaders();
    problem.retryAfter().ifPresent(seconds -> headers.set(HttpHeaders.RETRY_AFTER, seconds));
    HandlerMethod handler = own.get().find(controller, error, accepted(exchange));
    return handler == null ? write(problem, exchange) : call(handler, exchange, error, controller);
  }

  private Mono<Void> write(Problem problem, ServerWebExchange exchange) {
    IdempotencyException error = problem.error();
    HttpStatusCode status = HttpStatusCode.valueOf(error.getStatus());
    HttpMessageWriter<Object> json = Problem.prefersHtml(accepted(exchange)) ? null : jsonWriter();
    if (json == null) {
      exchange.getAttributes().put(Problem.PAGE_MESSAGE, Objects.toString(error.getMessage(), ""));
      return Mono.error(new ResponseStatusException(status, error.getMessage(), error));
    }
    JsonAnswer answer = JsonAnswer.of(problem, context);
    exchange.getResponse().setStatusCode(answer.status());
    answer.headers().forEach(exchange.getResponse().getHeaders()::put);
    return json.write(
        Mono.just(answer.body()),
        ResolvableType.forInstance(answer.body()),
        answer.type(),
        exchange.getResponse(),
        Map.of());
  }

  @SuppressWarnings("unchecked") // It has just said that it can write a map.
  private @Nullable HttpMessageWriter<Object> jsonWriter() {
    return (HttpMessageWriter<Object>)
        context.getBeanProvider(ResponseEntityResultHandler.class).stream()
            .flatMap(handler -> handler.getMessageWriters().stream())
            .filter(writer -> writer.canWrite(BODY, MediaType.APPLICATION_JSON))
            .findFirst()
            .orElse(null);
  }

  private Mono<Void> call(
      HandlerMethod handler,
      ServerWebExchange exchange,
      Throwable thrown,
      @Nullable HandlerMethod controller) {
    ReactiveAdapterRegistry adapters = ReactiveAdapterRegistry.getSharedInstance();
    InvocableHandlerMethod invocable = new InvocableHandlerMethod(handler);
    invocable.setArgumentResolvers(
        List.of(
            new ServerWebExchangeMethodArgumentResolver(adapters),
            new PrincipalMethodArgumentResolver(adapters),
            new ModelMethodArgumentResolver(adapters)));
    Object[] provided = Stream.concat(Causes.of(thrown), Stream.ofNullable(controller)).toArray();
    return invocable
        .invoke(exchange, new BindingContext(), provided)
        .flatMap(
            result ->
                context
                    .getBeanProvider(HandlerResultHandler.class)
                    .orderedStream()
                    .filter(writer -> writer.supports(result))
                    .findFirst()
                    .map(writer -> writer.handleResult(exchange, result))
                    .orElseGet(() -> Mono.error(thrown)));
  }

  private static List<MediaType> accepted(ServerWebExchange exchange) {
    return Problem.accepted(exchange.getRequest().getHeaders().getFirst(HttpHeaders.ACCEPT));
  }

  /**
   * Registers the application's advice anew, and so behind ours. Among advice of the same order,
   * the highest included, Spring takes the first that was registered.
   */
  public static void goFirst(ConfigurableListableBeanFactory beans) {
    BeanDefinitionRegistry registry = (BeanDefinitionRegistry) beans;
    for (String name : beans.getBeanDefinitionNames()) {
      if (!beans.getBeanDefinition(name).isAbstract()
          && beans.findAnnotationOnBean(name, ControllerAdvice.class, false) != null
          && !ProblemAdvice.class.equals(beans.getType(name, false))) {
        BeanDefinition definition = beans.getBeanDefinition(name);
        registry.removeBeanDefinition(name);
        registry.registerBeanDefinition(name, definition);
      }
    }
  }
}
