package dev.idempotent.spring.internal.http;

import static java.util.Objects.requireNonNull;

import dev.idempotent.internal.guard.Admission;
import dev.idempotent.internal.guard.Answer;
import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.Claim;
import dev.idempotent.spring.internal.policy.Policy;
import dev.idempotent.spring.internal.run.Calls;
import dev.idempotent.spring.internal.run.ControlFlow;
import dev.idempotent.spring.internal.run.Driver;
import dev.idempotent.spring.internal.run.GuardedInvocation;
import dev.idempotent.spring.internal.run.Origin;
import dev.idempotent.spring.internal.run.Reply;
import dev.idempotent.spring.internal.run.RunningCall;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.http.HttpStatusCode;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;

/**
 * Claims the key where the handler is called, and leaves the call to the {@link ServletExchange}. A
 * replay has no value of the handler's type to return, so it leaves as an exception, which this
 * resolves.
 */
record MvcStack(KeyedCalls keyed, CoveredRequests covered, Calls calls, Driver driver)
    implements HeaderBeans.WebStack, HandlerExceptionResolver, Ordered {
  @Override
  public @Nullable Object invoke(GuardedInvocation invocation) throws Throwable {
    Policy policy = invocation.policy();
    HttpServletRequest request =
        RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes current
            ? current.getRequest()
            : null;
    if (!policy.coverage().isEveryCall() && !covers(policy, request)) {
      return invocation.proceed(null);
    }
    List<String> lines =
        request == null ? List.of() : Collections.list(request.getHeaders(keyed.headerName()));
    String key = keyed.key(policy, lines, calls.origin());
    if (key == null) {
      return invocation.proceed(null);
    }
    ServletExchange exchange = ServletExchange.of(requireNonNull(request));
    if (exchange == null) {
      throw KeyedCalls.notServing(
          policy,
          "the request did not pass the bean idempotencyKeyFilter; give it to MockMvc, and let any filter that adds the header come before it");
    }
    if (!exchange.isGuarded()) {
      throw KeyedCalls.notServing(policy, "another handler called it; annotate that one");
    }
    ServletHandlerRun run = exchange.run();
    if (run == null) {
      run = admit(invocation, key, exchange);
    }
    // A handler that another has called or forwarded to is part of that one's work.
    return run.policy().equals(policy)
        ? proceed(run, invocation, exchange)
        : invocation.proceed(null);
  }

  private boolean covers(Policy policy, @Nullable HttpServletRequest request) {
    return request != null
        && ServletExchange.policyCovering(request, covered).filter(policy::equals).isPresent();
  }

  private ServletHandlerRun admit(
      GuardedInvocation invocation, String key, ServletExchange exchange) throws Throwable {
    Origin origin = calls.origin();
    ServletDigestedRequest request = exchange.request();
    RequestFingerprint fingerprint;
    try {
      fingerprint = request.fingerprint(requireNonNull(origin.requestLine()));
    } catch (IOException failure) {
      throw request.unreadable(failure);
    }
    Policy policy = invocation.policy();
    if (request.isStreamed()
        && policy.operation().resumable()
        && policy.sameness().request() == null) {
      // Such a body is compared only at the end, after it may have resumed another request's steps.
      throw new ResponseStatusException(
          HttpStatusCode.valueOf(413),
          "A streamed body of a resumable operation can have 1 MB at most");
    }
    Call call =
        keyed.call(
            invocation,
            origin,
            key,
            fingerprint,
            request::lateDigest,
            new ServletStatus(policy, exchange));
    Admission admission = driver.admit(call).join();
    if (!(admission instanceof Claim claim)) {
      throw new Replayed((Answer) admission);
    }
    ServletHandlerRun run =
        new ServletHandlerRun(policy, new RunningCall(claim, Reply.ofThread(policy.kind())));
    exchange.follow(run);
    return run;
  }

  private static @Nullable Object proceed(
      ServletHandlerRun run, GuardedInvocation invocation, ServletExchange exchange)
      throws Throwable {
    try {
      Object result = run.proceed(invocation);
      if (!run.isDuplicate()) {
        exchange.handlerReturned();
        return result;
      }
    } catch (Throwable failure) {
      if (!run.isDuplicate()) {
        throw failure;
      }
    }
    // The database knew the key, so the handler did not run.
    exchange.follow(null);
    throw new Replayed(run.end(() -> null).join());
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

  private static final class Replayed extends ControlFlow {
    private static final long serialVersionUID = 1L;
    private final transient StoredResponse response;

    /** An answer without a response throws its refusal. */
    Replayed(Answer answer) throws Throwable {
      super("The first response is sent again; let this exception pass");
      this.response = (StoredResponse) requireNonNull(answer.get());
    }
  }
}
