package dev.idempotent.spring.internal.http;

import static java.util.Objects.requireNonNull;

import dev.idempotent.internal.guard.Admission;
import dev.idempotent.internal.guard.Answer;
import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.ErrorCode;
import dev.idempotent.spring.CallContext;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.http.server.ServletServerHttpRequest;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;

/**
 * Claims the key where the handler is called, and leaves the claim to the {@link ServletExchange}.
 * A replay has no value of the handler's type to return, so it leaves as an exception, which this
 * resolves.
 */
public final class MvcStack implements WebStack, HandlerExceptionResolver, Ordered {

  @Override
  public MethodInterceptor interceptor(KeyedHandler handler) {
    return invocation -> invoke(handler, invocation);
  }

  private static @Nullable Object invoke(KeyedHandler handler, MethodInvocation invocation)
      throws Throwable {
    CallContext context = handler.kit().contexts().current();
    HttpServletRequest request =
        RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes current
            ? current.getRequest()
            : null;
    List<String> lines =
        request == null ? List.of() : Collections.list(request.getHeaders(handler.headerName()));
    String key = handler.key(lines, context);
    if (key == null) {
      return invocation.proceed();
    }
    ServletExchange exchange = ServletExchange.of(requireNonNull(request));
    if (exchange == null) {
      throw handler.notServing(
          "the request did not pass the bean idempotencyKeyFilter; give it to MockMvc, and let any filter that adds the header come before it");
    }
    if (!exchange.isGuarded()) {
      throw handler.notServing("another handler called it; annotate that one");
    }
    ServletHandlerRun run = exchange.run();
    if (run == null) {
      run = admit(handler, key, invocation, context, exchange);
    }
    // A handler that another has called or forwarded to is part of that one's work.
    return run.handler().equals(handler)
        ? proceed(run, invocation, exchange)
        : invocation.proceed();
  }

  private static ServletHandlerRun admit(
      KeyedHandler handler,
      String key,
      MethodInvocation invocation,
      CallContext context,
      ServletExchange exchange)
      throws Throwable {
    String fingerprint;
    try {
      fingerprint = exchange.request().fingerprint(requireNonNull(context.requestLine()));
    } catch (IOException failure) {
      throw unreadable(exchange, failure);
    }
    Call call =
        handler.call(
            key, fingerprint, invocation.getArguments(), context, exchange::hasErrorStatus);
    Admission admission = handler.kit().guard().admit(call).join();
    if (!(admission instanceof Claim claim)) {
      throw replay((Answer) admission, call, exchange);
    }
    ServletHandlerRun run = new ServletHandlerRun(handler, claim);
    exchange.follow(run);
    return run;
  }

  private static @Nullable Object proceed(
      ServletHandlerRun run, MethodInvocation invocation, ServletExchange exchange)
      throws Throwable {
    Claim claim = run.claim();
    try {
      Object result = run.proceed(invocation);
      if (!claim.isDuplicate()) {
        exchange.handlerReturned();
        return result;
      }
    } catch (Throwable failure) {
      if (!claim.isDuplicate()) {
        throw failure;
      }
    }
    // The database knew the key, so the handler did not run.
    exchange.follow(null);
    throw replay(claim.returned(null).join(), claim.call(), exchange);
  }

  /** Returns the signal for the answer's response; an answer without one throws its refusal. */
  private static RuntimeException replay(Answer answer, Call call, ServletExchange exchange)
      throws Throwable {
    StoredResponse stored = (StoredResponse) requireNonNull(answer.get());
    try {
      return stored.lateDigest().equals(exchange.request().lateDigest())
          ? new Replayed(stored)
          : call.wording().error(ErrorCode.KEY_REUSED, null);
    } catch (IOException failure) {
      return unreadable(exchange, failure);
    }
  }

  private static RuntimeException unreadable(ServletExchange exchange, IOException failure) {
    return new HttpMessageNotReadableException(
        "Could not read the request's body",
        failure,
        new ServletServerHttpRequest(exchange.request()));
  }

  /** Before all others, so that it sees each exception, and no catch-all sees a replay. */
  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  @Override
  public @Nullable ModelAndView resolveException(
      HttpServletRequest request,
      HttpServletResponse response,
      @Nullable Object handler,
      Exception failure) {
    ServletExchange exchange = ServletExchange.of(request);
    if (exchange == null) {
      return null;
    }
    if (!(failure instanceof Replayed replayed)) {
      exchange.exceptionSeen();
      return null;
    }
    try {
      exchange.response().replay(replayed.response);
    } catch (IOException clientIsGone) {
      // It can ask again.
    }
    return new ModelAndView();
  }

  private static final class Replayed extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient StoredResponse response;

    Replayed(StoredResponse response) {
      super("The first response is sent again; let this exception pass", null, false, false);
      this.response = response;
    }
  }
}
