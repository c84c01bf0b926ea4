package dev.idempotent.spring.internal.run;

import static java.util.Objects.requireNonNull;

import jakarta.servlet.http.HttpServletRequest;
import java.util.Collections;
import java.util.Map;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import org.springframework.web.context.request.async.AsyncWebRequest;
import org.springframework.web.context.request.async.WebAsyncManager;
import org.springframework.web.context.request.async.WebAsyncUtils;

/** This thread's servlet request. Only for where {@link Threads#servesRequest} holds. */
final class CurrentRequest {

  private CurrentRequest() {}

  static boolean exists() {
    return RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes;
  }

  static void copyTo(Map<String, String> headers, Map<String, Object> attributes) {
    HttpServletRequest request = request();
    for (String name : Collections.list(request.getHeaderNames())) {
      headers.put(name, request.getHeader(name));
    }
    for (String name : Collections.list(request.getAttributeNames())) {
      attributes.put(name, request.getAttribute(name));
    }
    // Through this one a claim would keep its own work reachable, and so never be found lost.
    attributes.remove(WebAsyncUtils.WEB_ASYNC_MANAGER_ATTRIBUTE);
  }

  static WebAsyncManager asyncManager() {
    return WebAsyncUtils.getAsyncManager(request());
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

  private static HttpServletRequest request() {
    return ((ServletRequestAttributes) requireNonNull(RequestContextHolder.getRequestAttributes()))
        .getRequest();
  }
}
