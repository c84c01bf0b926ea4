package dev.idempotent.spring.internal.run;

import static java.util.Objects.requireNonNull;

import dev.idempotent.internal.guard.Causes;
import dev.idempotent.spring.internal.policy.ResultKind;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.time.Instant;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.springframework.util.ObjectUtils;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import org.springframework.web.context.request.async.AsyncWebRequest;
import org.springframework.web.context.request.async.WebAsyncManager;
import org.springframework.web.context.request.async.WebAsyncUtils;

/** Reads this thread's servlet request. It is a bean where calls are to be told apart by that. */
public final class ServletRequests implements Origin.Source {
  /** What Spring, Tomcat and Jetty throw when a write fails. A pipe to another service does not. */
  private static final Set<String> HANG_UPS =
      Set.of("AsyncRequestNotUsableException", "ClientAbortException", "EofException");

  static boolean exists() {
    return RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes;
  }

  @Override
  public Origin current() {
    if (!exists()) {
      return Origin.THREAD;
    }
    HttpServletRequest request = attributes().getRequest();
    return new Origin(
        () -> Optional.ofNullable(request.getUserPrincipal()).orElseGet(Origin.THREAD.signedIn()),
        () -> Collections.list(request.getHeaderNames()),
        request::getHeader,
        request::getAttribute,
        // A session that this very request started is another one for its duplicate.
        () ->
            Optional.ofNullable(request.getSession(false))
                .filter(session -> !session.isNew())
                .map(
                    session ->
                        new Origin.Session(
                            session.getId(), Instant.ofEpochMilli(session.getCreationTime())))
                .orElse(null),
        request::getRemoteAddr,
        () ->
            RequestLines.of(request.getMethod(), request.getRequestURI(), request.getQueryString()),
        Origin.THREAD.language());
  }

  static void copyTo(Map<String, String> headers, Map<String, Object> attributes) {
    HttpServletRequest request = attributes().getRequest();
    for (String name : Collections.list(request.getHeaderNames())) {
      headers.put(name, request.getHeader(name));
    }
    for (String name : Collections.list(request.getAttributeNames())) {
      attributes.put(name, request.getAttribute(name));
    }
    // Through this one a claim would keep its own work reachable, and so never be found lost.
    attributes.remove(WebAsyncUtils.WEB_ASYNC_MANAGER_ATTRIBUTE);
  }

  static Reply reply(ResultKind kind) {
    HttpServletResponse response = attributes().getResponse();
    if (response == null) {
      return Reply.NONE;
    }
    HttpReply reply =
        new HttpReply(
            response::getStatus,
            response::isCommitted,
            failure ->
                Causes.match(
                    failure, cause -> HANG_UPS.contains(cause.getClass().getSimpleName())));
    if (kind.endsLater()) {
      HttpServletRequest request = attributes().getRequest();
      onEnd(reply::callerLeft);
      attributes()
          .registerDestructionCallback(
              ObjectUtils.identityToString(reply),
              () -> {
                if (!request.isAsyncStarted()) {
                  reply.answeredOtherwise();
                }
              },
              RequestAttributes.SCOPE_REQUEST);
    }
    return reply;
  }

  static WebAsyncManager asyncManager() {
    return WebAsyncUtils.getAsyncManager(attributes().getRequest());
  }

  /**
   * Runs the action when the request, having gone asynchronous, times out, breaks or ends: before
   * the application's callbacks, and perhaps more than once.
   */
  static void onEnd(Runnable action) {
    AsyncWebRequest request = asyncManager().getAsyncWebRequest();
    if (request != null) {
      request.addTimeoutHandler(action);
      request.addErrorHandler(failure -> action.run());
      request.addCompletionHandler(action);
    }
  }

  private static ServletRequestAttributes attributes() {
    return (ServletRequestAttributes) requireNonNull(RequestContextHolder.getRequestAttributes());
  }
}
