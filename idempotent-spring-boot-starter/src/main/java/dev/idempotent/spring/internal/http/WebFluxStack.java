package dev.idempotent.spring.internal.http;

import static java.util.Objects.requireNonNull;

import dev.idempotent.spring.CallContext;
import dev.idempotent.spring.internal.run.Admissions;
import dev.idempotent.spring.internal.run.AnnotatedMethod;
import dev.idempotent.spring.internal.run.BlockingHandlers;
import dev.idempotent.spring.internal.run.PublisherStyle;
import dev.idempotent.spring.internal.run.ReactiveContext;
import dev.idempotent.spring.internal.run.Stages;
import dev.idempotent.spring.web.IdempotencyKey;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicBoolean;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.MethodParameter;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.filter.reactive.ServerWebExchangeContextFilter;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** Claims the key when the handler is subscribed to, and leaves the claim to its exchange. */
public final class WebFluxStack implements WebStack {

  @Override
  public MethodInterceptor interceptor(KeyedHandler handler) {
    refuseWhatCannotWork(handler.method());
    return invocation ->
        PublisherStyle.around(
            invocation, (work, view) -> subscribe(handler, invocation.getArguments(), work, view));
  }

  private static void refuseWhatCannotWork(AnnotatedMethod method) {
    if (!PublisherStyle.returnsPublisher(method)) {
      throw BlockingHandlers.refusal(method);
    }
    if (method.annotations().get(IdempotencyKey.class).getBoolean("durable")) {
      throw new IllegalArgumentException(
          "durable needs a JDBC transaction, which does not span a Mono or Flux; put @Idempotent(durable = true) on the blocking method that does the writes");
    }
    for (MethodParameter parameter :
        new org.springframework.core.annotation.AnnotatedMethod(method.method())
            .getMethodParameters()) {
      if (parameter.hasParameterAnnotation(RequestBody.class)
          && parameter.getGenericParameterType().getTypeName().contains(".codec.multipart.")) {
        throw new IllegalArgumentException(
            "parts in a @RequestBody can be read only once, and the fingerprint needs them too; use @RequestPart");
      }
    }
  }

  private static Publisher<Object> subscribe(
      KeyedHandler handler, @Nullable Object[] arguments, Flux<Object> work, ContextView view) {
    ReactiveExchange keyed = view.getOrDefault(ReactiveExchange.class, null);
    if (keyed == null) {
      return context(view)
          .flatMapMany(
              context ->
                  handler.key(headerLines(handler, view), context) == null
                      ? work
                      : Mono.error(
                          handler.notServing(
                              "the request did not pass the bean idempotencyKeyWebFilter; let any filter that adds the header come before it")));
    }
    if (!keyed.isGuarded()) {
      return Mono.error(handler.notServing("another handler called it; annotate that one"));
    }
    ReactiveHandlerRun run = keyed.run();
    if (run != null) {
      return run.follow(handler, work, view);
    }
    AtomicBoolean errorStatus = new AtomicBoolean();
    return context(keyed.outside(view))
        .flatMap(
            context -> {
              String key = requireNonNull(handler.key(headerLines(handler, view), context));
              return keyed
                  .request()
                  .fingerprint(requireNonNull(context.requestLine()))
                  .publishOn(Admissions.SCHEDULER)
                  .map(request -> handler.call(key, request, arguments, context, errorStatus::get));
            })
        .flatMapMany(
            call ->
                Admissions.act(
                    handler.kit().guard().admit(call),
                    Admissions.SCHEDULER,
                    claim -> keyed.start(handler, claim, errorStatus).follow(handler, work, view),
                    answer ->
                        Mono.fromFuture(Stages.of(answer))
                            .flatMap(stored -> keyed.replay((StoredResponse) stored))));
  }

  private static Mono<CallContext> context(ContextView view) {
    return ReactiveContext.of(view, Locale::getDefault).publishOn(Admissions.SCHEDULER);
  }

  private static List<String> headerLines(KeyedHandler handler, ContextView view) {
    // HttpHeaders.get and getOrEmpty have other signatures in Spring 6.
    return ServerWebExchangeContextFilter.getExchange(view).stream()
        .flatMap(exchange -> exchange.getRequest().getHeaders().headerSet().stream())
        .filter(header -> header.getKey().equalsIgnoreCase(handler.headerName()))
        .flatMap(header -> header.getValue().stream())
        .toList();
  }
}
