package dev.idempotent.spring.internal.policy;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.util.ClassUtils;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;
import org.springframework.web.util.pattern.PathPattern;

/**
 * Asks Spring MVC and WebFlux what the application serves, so prefixes and placeholders are
 * resolved. The error page and the actuator are left out.
 */
final class Routes {
  private static final Pattern PATH = Pattern.compile("(?<![^\\s(])/[^\\s)]*");
  private static final Pattern HTTP_METHOD =
      Pattern.compile("(?<![^\\s(\\[])(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)\\b");

  private final List<Route> found = new ArrayList<>();

  private Routes() {}

  static List<Route> of(ListableBeanFactory beans) {
    Routes routes = new Routes();
    if (has("org.springframework.web.servlet.DispatcherServlet")) {
      Mvc.addTo(routes, beans);
    }
    if (has("org.springframework.web.reactive.DispatcherHandler")) {
      WebFlux.addTo(routes, beans);
    }
    return routes.found;
  }

  private static boolean has(String type) {
    return ClassUtils.isPresent(type, Routes.class.getClassLoader());
  }

  private static <T> Stream<T> mappings(ListableBeanFactory beans, Class<T> type) {
    return beans.getBeanProvider(type).stream()
        .filter(mapping -> !mapping.getClass().getName().contains(".actuate."));
  }

  private void add(Stream<String> patterns, Collection<RequestMethod> methods, HandlerMethod by) {
    if (Controllers.showsErrors(by.getBeanType())) {
      return;
    }
    // A handler that was registered as an object need not have passed the proxy creator.
    AnnotatedMethod handler =
        by.getBean() instanceof String && Controllers.isController(by.getBeanType())
            ? AnnotatedMethod.of(by.getMethod(), by.getBeanType())
            : null;
    List<String> names = methods.stream().map(Enum::name).toList();
    patterns.forEach(pattern -> found.add(new Route(pattern, names, handler)));
  }

  /**
   * Reads routers as they print themselves, which is the same on both stacks: a line for each
   * route, within braces for each nesting. That is enough for a warning.
   */
  private void addFunctional(Map<String, ?> routers) {
    routers.remove("idempotentTokenEndpoint");
    for (Object router : routers.values()) {
      Deque<String> nesting = new ArrayDeque<>();
      for (String line : router.toString().lines().map(String::strip).toList()) {
        if (line.endsWith(" => {")) {
          nesting.addLast(line);
        } else if (line.equals("}")) {
          nesting.pollLast();
        } else if (line.contains(" -> ")) {
          String predicates = String.join(" ", nesting) + " " + line.split(" -> ", 2)[0];
          String path = String.join("", all(PATH, predicates));
          found.add(new Route(path.isEmpty() ? "/**" : path, all(HTTP_METHOD, predicates), null));
        }
      }
    }
  }

  private static List<String> all(Pattern wanted, String text) {
    return wanted.matcher(text).results().map(MatchResult::group).toList();
  }

  private static final class Mvc {
    static void addTo(Routes routes, ListableBeanFactory beans) {
      mappings(beans, RequestMappingHandlerMapping.class)
          .flatMap(mapping -> mapping.getHandlerMethods().entrySet().stream())
          .forEach(
              entry ->
                  routes.add(
                      entry.getKey().getPatternValues().stream(),
                      entry.getKey().getMethodsCondition().getMethods(),
                      entry.getValue()));
      routes.addFunctional(
          beans.getBeansOfType(org.springframework.web.servlet.function.RouterFunction.class));
    }
  }

  private static final class WebFlux {
    static void addTo(Routes routes, ListableBeanFactory beans) {
      mappings(
              beans,
              org.springframework.web.reactive.result.method.annotation.RequestMappingHandlerMapping
                  .class)
          .flatMap(mapping -> mapping.getHandlerMethods().entrySet().stream())
          .forEach(
              entry ->
                  routes.add(
                      entry.getKey().getPatternsCondition().getPatterns().stream()
                          .map(PathPattern::getPatternString),
                      entry.getKey().getMethodsCondition().getMethods(),
                      entry.getValue()));
      routes.addFunctional(beans.getBeansOfType(RouterFunction.class));
    }
  }
}
