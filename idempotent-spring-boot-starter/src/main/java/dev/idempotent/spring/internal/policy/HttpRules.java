package dev.idempotent.spring.internal.policy;

import dev.idempotent.spring.internal.policy.IdempotentProperties.Rule;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/** Resolves {@code idempotent.http.rules} to the handlers that the application has at start-up. */
final class HttpRules {
  private static final Log LOG = LogFactory.getLog(HttpRules.class);

  private final List<Coverage> rules;
  private final Supplier<List<Route>> routes;

  HttpRules(List<Rule> settings, ListableBeanFactory beans) {
    boolean applies =
        !settings.isEmpty()
            && ClassUtils.isPresent(Controllers.REQUEST_MAPPING, getClass().getClassLoader());
    List<HttpRule> all = applies ? settings.stream().map(HttpRule::new).toList() : List.of();
    this.rules = IntStream.range(0, all.size()).mapToObj(i -> Coverage.ofRule(all, i)).toList();
    this.routes = SingletonSupplier.of(() -> applies ? Routes.of(beans) : List.of());
  }

  /** Returns the rules that may be the first to match some request to this method. */
  List<Coverage> of(AnnotatedMethod method) {
    if (rules.isEmpty() || !method.isHandler()) {
      return List.of();
    }
    List<Route> own =
        routes.get().stream().filter(route -> method.equals(route.handler())).toList();
    return rules.stream()
        .filter(rule -> own.stream().anyMatch(route -> route.mayBeCoveredBy(rule)))
        .toList();
  }

  Stream<AnnotatedMethod> handlers() {
    return routes.get().stream().map(Route::handler).filter(Objects::nonNull);
  }

  /** Warns of rules that match nothing, and of matching routes that have no method to advise. */
  void check() {
    for (Coverage rule : rules) {
      if (routes.get().stream().noneMatch(route -> route.mayBeCoveredBy(rule))) {
        Rule settings = Objects.requireNonNull(rule.rule());
        LOG.warn(
            rule
                + " guards nothing: it is the first match of no handler for "
                + settings.methods()
                + " "
                + settings.paths()
                + ". Write paths as in @RequestMapping, without the context path, and put narrower rules first.");
      }
    }
    for (Route route : routes.get().stream().filter(each -> each.handler() == null).toList()) {
      rules.stream()
          .filter(route::mayBeCoveredBy)
          .findFirst()
          .ifPresent(
              rule ->
                  LOG.warn(
                      route
                          + " is not guarded by "
                          + rule
                          + ": it is a functional route, or no method of a @Controller bean; move it to one, or exclude its path."));
    }
  }
}
