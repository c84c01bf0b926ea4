package dev.idempotent.spring.internal.http;

import dev.idempotent.spring.internal.policy.Policy;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.FilterChain;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.springframework.web.context.request.async.WebAsyncManager;
import org.springframework.web.context.request.async.WebAsyncUtils;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.util.WebUtils;

/**
 * One request with a key, through all its dispatches. When its response is whole, the claim ends,
 * and only then does the client see the response's end.
 */
final class ServletExchange implements AsyncListener {

  private static final String ATTRIBUTE = ServletExchange.class.getName();
  private static final StoredResponse SERVER_ERROR =
      new StoredResponse(StoredResponse.Kind.ERROR, 500, Map.of(), new byte[0], "");

  private final CoveredRequests covered;
  private final ServletDigestedRequest request;
  private final AtomicReference<@Nullable ServletHandlerRun> running = new AtomicReference<>();
  private volatile ServletRecordedResponse response;
  private volatile boolean guarded;
  private volatile boolean suspended;
  private volatile boolean cutShort;
  private volatile boolean exceptionSeen;
  private volatile boolean escaped;
  private volatile boolean awaitsErrorPage;

  ServletExchange(
      HttpServletRequest original,
      HttpServletResponse target,
      long limit,
      CoveredRequests covered) {
    this.covered = covered;
    // A filter further in may read the body before the handler is known.
    request =
        new ServletDigestedRequest(original, () -> handler(original) == null || isGuarded()) {
          @Override
          public AsyncContext startAsync() {
            return suspend(super.startAsync());
          }

          @Override
          public AsyncContext startAsync(ServletRequest in, ServletResponse out) {
            return suspend(super.startAsync(in, out));
          }
        };
    response = new ServletRecordedResponse(target, limit, this::isGuarded);
    original.setAttribute(ATTRIBUTE, this);
  }

  static @Nullable ServletExchange of(ServletRequest request) {
    return (ServletExchange) request.getAttribute(ATTRIBUTE);
  }

  private static @Nullable Object handler(ServletRequest request) {
    return request.getAttribute(HandlerMapping.BEST_MATCHING_HANDLER_ATTRIBUTE);
  }

  /** Returns the policy that a rule or its handler's class gives the request, once it is mapped. */
  static Optional<Policy> policyCovering(HttpServletRequest request, CoveredRequests covered) {
    // An error page or a fragment is a part of some other request's response.
    return request.getAttribute(RequestDispatcher.ERROR_STATUS_CODE) == null
            && !WebUtils.isIncludeRequest(request)
            && request.getAttribute(HandlerMapping.PATH_WITHIN_HANDLER_MAPPING_ATTRIBUTE)
                instanceof String path
        ? covered.policyOf(handler(request), request.getMethod(), path)
        : Optional.empty();
  }

  /** Returns whether the request has been mapped to a handler that guards it. */
  boolean isGuarded() {
    if (!guarded
        && (KeyedCalls.isGuarded(handler(request))
            || policyCovering(request, covered).isPresent())) {
      guarded = true;
    }
    return guarded;
  }

  ServletDigestedRequest request() {
    return request;
  }

  ServletRecordedResponse response() {
    return response;
  }

  @Nullable ServletHandlerRun run() {
    return running.get();
  }

  /** Takes a claim over, to end it with the response; null gives it back. */
  void follow(@Nullable ServletHandlerRun run) {
    running.set(run);
    if (run != null) {
      response.handlerStarts();
      WebAsyncUtils.getAsyncManager(request).registerCallableInterceptor(ATTRIBUTE, run);
    }
  }

  /** Returns whether the status tells of the handler's failure, and not of a later one. */
  boolean hasErrorStatus() {
    return !cutShort && !exceptionSeen && response.getStatus() >= 400;
  }

  /** Returns whether {@code replayOn} lists the status. A time-out's status never counts. */
  boolean isInReplayOn(Policy policy) {
    return !cutShort
        && !policy.replayOn().isEmpty()
        && policy.replayOn().contains(escaped ? SERVER_ERROR.status() : response.getStatus());
  }

  private boolean storesError(ServletHandlerRun run) {
    return run.policy().replayErrors() || isInReplayOn(run.policy());
  }

  /** Gets out of the way of a handler that has started an AsyncContext itself. */
  void handlerReturned() throws IOException {
    if (suspended) {
      response.release();
    }
  }

  /** Notes that the response will be an exception's. */
  void exceptionSeen() {
    exceptionSeen = true;
  }

  /** Serves the first dispatch. */
  void start(FilterChain chain) throws IOException, ServletException {
    dispatch(request, response, chain);
  }

  /** Serves the dispatch with an asynchronous result, whose arguments already wrap ours. */
  void resume(ServletRequest in, ServletResponse out, FilterChain chain)
      throws IOException, ServletException {
    suspended = false;
    response.body().setStreaming(false);
    ServletHandlerRun run = running.get();
    WebAsyncManager async = WebAsyncUtils.getAsyncManager(in);
    if (run != null && !cutShort && async.hasConcurrentResult()) {
      // A stream that breaks off is no response to replay, and does not undo what it has reported.
      if (async.getConcurrentResult() instanceof Throwable && response.body().isSending()) {
        cutShort = true;
      } else {
        run.resumed(async.getConcurrentResult());
      }
    }
    dispatch(in, out, chain);
  }

  /** Serves the dispatch to the error page, which is recorded if the claim has waited for it. */
  void showError(ServletRequest in, HttpServletResponse out, FilterChain chain)
      throws IOException, ServletException {
    if (awaitsErrorPage) {
      response = response.continuedBy(out);
      escaped = false;
      dispatch(in, response, chain);
    } else {
      chain.doFilter(in, out);
    }
  }

  /** Serves a forward, as to a JSP. The server takes no more output after one. */
  void forward(ServletRequest in, ServletResponse out, FilterChain chain)
      throws IOException, ServletException {
    chain.doFilter(in, out);
    if (!suspended && !escaped && !response.isError()) {
      ServletHandlerRun run = running.get();
      if (run != null && !run.isInMethod()) {
        end();
      }
      response.release();
    }
  }

  private void dispatch(ServletRequest in, ServletResponse out, FilterChain chain)
      throws IOException, ServletException {
    try {
      chain.doFilter(in, out);
    } catch (Throwable thrown) {
      exceptionSeen = true;
      escaped = true;
      // What is held back is half a response; the server makes another.
      response.body().clear(false);
      throw thrown;
    } finally {
      if (escaped || !suspended) {
        dispatched();
      }
    }
  }

  private void dispatched() throws IOException {
    ServletHandlerRun run = running.get();
    awaitsErrorPage = !awaitsErrorPage && run != null && needsErrorPage(run);
    if (!awaitsErrorPage) {
      end();
    }
    response.release();
  }

  private boolean needsErrorPage(ServletHandlerRun run) {
    boolean stored = storesError(run) || (response.isError() && response.getStatus() < 400);
    return stored && (escaped || response.isError()) && !cutShort && RequestEnds.willTell(request);
  }

  void noErrorPageCame() {
    if (awaitsErrorPage) {
      awaitsErrorPage = false;
      end();
    }
  }

  private void end() {
    ServletHandlerRun run = running.getAndSet(null);
    if (run == null) {
      return;
    }
    if (cutShort || suspended) {
      run.endWithoutResponse();
    } else {
      if (isInReplayOn(run.policy())) {
        run.errorIsFinal();
      }
      run.end(() -> toStore(run)).join().report();
    }
  }

  private @Nullable StoredResponse toStore(ServletHandlerRun run) {
    if (exceptionSeen && !storesError(run)) {
      return null;
    }
    StoredResponse recorded = escaped ? SERVER_ERROR : response.recorded();
    try {
      return recorded == null ? null : recorded.withLateDigest(request.lateDigest());
    } catch (IOException | RuntimeException restOfTheRequestIsLost) {
      return null;
    }
  }

  private AsyncContext suspend(AsyncContext async) {
    suspended = true;
    response.body().setStreaming(true);
    async.addListener(this);
    return async;
  }

  @Override
  public void onTimeout(AsyncEvent event) {
    cutShort = true;
  }

  @Override
  public void onError(AsyncEvent event) {
    // Undertow also reports the handler's own exception here, and its error page still follows.
    if (!awaitsErrorPage) {
      cutShort = true;
    }
  }

  /** Covers a request that was completed without another dispatch. */
  @Override
  public void onComplete(AsyncEvent event) {
    if (suspended) {
      end();
    }
  }

  @Override
  public void onStartAsync(AsyncEvent event) {}
}
