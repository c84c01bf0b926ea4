package dev.idempotent.spring.internal.submit;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpSession;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.util.StringUtils;
import org.springframework.web.servlet.FlashMap;
import org.springframework.web.servlet.FlashMapManager;
import org.springframework.web.servlet.support.RequestContextUtils;
import org.springframework.web.util.UriComponents;
import org.springframework.web.util.UriComponentsBuilder;

/**
 * Reads a redirect from a finished response, and sends it again. Since it looks at what was sent,
 * it does not matter how the handler asked for the redirect.
 */
final class Redirects {

  private Redirects() {}

  /**
   * Returns the response's redirect, or null if it is none.
   *
   * @param warn is told what a second submit will miss, and the fix
   */
  static @Nullable StoredRedirect read(
      HttpServletRequest request, HttpServletResponse response, Consumer<String> warn) {
    String location = response.getHeader(HttpHeaders.LOCATION);
    if (location == null || response.getStatus() / 100 != 3) {
      warn.accept(
          "answered without a redirect, so a second submit gets 409. Redirect to the next page, or use @IdempotencyKey for JSON.");
      return null;
    }
    HttpSession session = request.getSession(false);
    if (session != null) {
      // A server writes a new session's id into the URL. It must not reach the store.
      location =
          location.replaceAll(";[^;/?#=]+=" + Pattern.quote(session.getId()) + "[^;/?#]*", "");
      if (session.isNew() && holdsMoreThanFlash(session)) {
        warn.accept(
            "started a session and put data into it, which a browser that drops the first response never gets. Start the session when the form is shown.");
      }
    }
    Map<String, Object> flash = new LinkedHashMap<>();
    Objects.requireNonNullElseGet(RequestContextUtils.getOutputFlashMap(request), FlashMap::new)
        .forEach(
            (name, value) -> {
              if (StoredRedirect.canKeep(value)) {
                flash.put(name, value);
              } else if (value != null) {
                warn.accept(
                    "added the flash attribute '"
                        + name
                        + "', which cannot be stored, so the page after a double-click may lack it. Pass text, a boolean, an int, a long or a list of those.");
              }
            });
    return new StoredRedirect(response.getStatus(), location, flash);
  }

  private static boolean holdsMoreThanFlash(HttpSession session) {
    return Collections.list(session.getAttributeNames()).stream()
        .anyMatch(name -> !name.endsWith(".FLASH_MAPS"));
  }

  /** Answers a second submit, in its own session, which need not be the first one's. */
  static void send(
      StoredRedirect redirect, HttpServletRequest request, HttpServletResponse response) {
    FlashMap flash = RequestContextUtils.getOutputFlashMap(request);
    FlashMapManager manager = RequestContextUtils.getFlashMapManager(request);
    if (flash != null && manager != null) {
      flash.putAll(redirect.flash());
      // Left in the session, the first submit's messages would show again on a reload.
      HttpServletRequest next = requestFor(redirect.location(), request);
      Map<String, ?> unseen = manager.retrieveAndUpdate(next, response);
      if (unseen == null && next.getRequestURI().equals(request.getRequestURI())) {
        // The form posts to the very page that it redirects to, so this request has taken them.
        unseen = RequestContextUtils.getInputFlashMap(request);
      }
      if (unseen != null) {
        flash.putAll(unseen);
      }
      RequestContextUtils.saveOutputFlashMap(redirect.location(), request, response);
    }
    response.setStatus(redirect.status());
    response.setHeader(HttpHeaders.LOCATION, response.encodeRedirectURL(redirect.location()));
    response.setHeader("Idempotent-Replayed", "true");
  }

  /** Returns the request as it would look after following the redirect. */
  private static HttpServletRequest requestFor(String location, HttpServletRequest request) {
    UriComponents target = UriComponentsBuilder.fromUriString(location).build();
    String path = Objects.toString(target.getPath(), "");
    return new HttpServletRequestWrapper(request) {
      @Override
      public String getRequestURI() {
        return path.startsWith("/")
            ? path
            : StringUtils.cleanPath(StringUtils.applyRelativePath(request.getRequestURI(), path));
      }

      @Override
      public @Nullable String getQueryString() {
        return target.getQuery();
      }
    };
  }
}
