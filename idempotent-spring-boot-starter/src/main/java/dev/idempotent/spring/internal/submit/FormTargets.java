package dev.idempotent.spring.internal.submit;

import dev.idempotent.spring.internal.policy.AnnotatedMethod;
import dev.idempotent.spring.internal.policy.Policy;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.MappingMatch;
import java.net.URI;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.http.server.PathContainer;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.filter.HiddenHttpMethodFilter;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.mvc.condition.PathPatternsRequestCondition;
import org.springframework.web.servlet.mvc.method.RequestMappingInfo;
import org.springframework.web.servlet.mvc.method.RequestMappingInfoHandlerMapping;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import org.springframework.web.util.pattern.PatternParseException;

/**
 * Tells {@link TokenFieldDialect} whether a form's action leads to a handler that needs a token.
 */
final class FormTargets {

  /** For each method that a form can use, all its routes, the most specific first. */
  private final Supplier<List<List<Route>>> routes;

  FormTargets(ListableBeanFactory beans) {
    this.routes =
        SingletonSupplier.of(() -> methods(beans).map(method -> routes(beans, method)).toList());
  }

  /** Takes the action as a browser reads it: empty for the page's own URL, and perhaps relative. */
  boolean needsToken(String action, HttpServletRequest page) {
    String path = pathOf(action, page);
    if (path == null) {
      return false;
    }
    try {
      PathContainer parsed = PathContainer.parsePath(path);
      return routes.get().stream().anyMatch(ofOneMethod -> needsToken(ofOneMethod, parsed));
    } catch (IllegalArgumentException badlyEncoded) {
      return false;
    }
  }

  /** Handlers of one pattern differ by parameters or headers, which are not known yet. */
  private static boolean needsToken(List<Route> routes, PathContainer path) {
    List<Route> matches = routes.stream().filter(route -> route.pattern.matches(path)).toList();
    return matches.stream()
        .anyMatch(
            route -> route.needsToken && Route.BEST_FIRST.compare(route, matches.get(0)) == 0);
  }

  /** Returns the path as handlers are mapped to it, or null if it is outside this application. */
  private static @Nullable String pathOf(String action, HttpServletRequest page) {
    String target = action.strip().split("[?#]", 2)[0].replace(" ", "%20");
    // After a forward, the browser still shows the URL that it asked for.
    String base =
        Objects.toString(
            page.getAttribute(RequestDispatcher.FORWARD_REQUEST_URI), page.getRequestURI());
    String path;
    try {
      URI url = URI.create(target.isEmpty() ? base : target);
      if (url.isOpaque() || (url.getRawAuthority() != null && !isThisServer(url, page))) {
        return null;
      }
      path = URI.create(base).resolve(url).getRawPath();
    } catch (IllegalArgumentException noUrl) {
      return null;
    }
    boolean underServletPath = page.getHttpServletMapping().getMappingMatch() == MappingMatch.PATH;
    String root = page.getContextPath() + (underServletPath ? page.getServletPath() : "");
    return path.startsWith(root) ? path.substring(root.length()) : null;
  }

  private static boolean isThisServer(URI url, HttpServletRequest page) {
    return page.getServerName().equalsIgnoreCase(url.getHost())
        && (url.getPort() == -1 || url.getPort() == page.getServerPort());
  }

  /** With this filter, a hidden field that we do not see can change a form's method. */
  private static Stream<RequestMethod> methods(ListableBeanFactory beans) {
    return beans.getBeanNamesForType(HiddenHttpMethodFilter.class).length == 0
        ? Stream.of(RequestMethod.POST)
        : Stream.of(
            RequestMethod.POST, RequestMethod.PUT, RequestMethod.PATCH, RequestMethod.DELETE);
  }

  private static List<Route> routes(ListableBeanFactory beans, RequestMethod method) {
    List<Route> routes = new ArrayList<>();
    for (var mapping : beans.getBeansOfType(RequestMappingInfoHandlerMapping.class).values()) {
      mapping
          .getHandlerMethods()
          .forEach(
              (info, handler) -> {
                Set<RequestMethod> allowed = info.getMethodsCondition().getMethods();
                if (allowed.isEmpty() || allowed.contains(method)) {
                  boolean needsToken = needsToken(handler);
                  patterns(info).forEach(pattern -> routes.add(new Route(pattern, needsToken)));
                }
              });
    }
    routes.sort(Route.BEST_FIRST);
    return routes;
  }

  private static boolean needsToken(HandlerMethod handler) {
    return AnnotatedMethod.of(handler.getMethod(), handler.getBeanType())
        .declares(Policy.Type.SUBMIT_TOKEN);
  }

  private static List<PathPattern> patterns(RequestMappingInfo info) {
    PathPatternsRequestCondition parsed = info.getPathPatternsCondition();
    if (parsed != null) {
      return List.copyOf(parsed.getPatterns());
    }
    try {
      return info.getPatternValues().stream()
          .map(PathPatternParser.defaultInstance::parse)
          .toList();
    } catch (PatternParseException onlyAntKnowsIt) {
      return List.of();
    }
  }

  private record Route(PathPattern pattern, boolean needsToken) {
    static final Comparator<Route> BEST_FIRST =
        Comparator.comparing(Route::pattern, PathPattern.SPECIFICITY_COMPARATOR);
  }
}
