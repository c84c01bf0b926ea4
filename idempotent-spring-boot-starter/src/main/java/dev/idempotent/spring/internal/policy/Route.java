package dev.idempotent.spring.internal.policy;

import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One path pattern that the application serves.
 *
 * @param httpMethods none if it takes all
 * @param handler null unless a controller bean's method serves it
 */
record Route(String pattern, Collection<String> httpMethods, @Nullable AnnotatedMethod handler) {
  private static final List<String> ALL =
      Stream.of(IdempotentProperties.HttpMethod.values()).map(Enum::name).toList();

  boolean mayBeCoveredBy(Coverage coverage) {
    return (httpMethods.isEmpty() ? ALL : httpMethods)
        .stream().anyMatch(method -> coverage.mayCover(method, pattern));
  }

  @Override
  public String toString() {
    return (String.join(", ", httpMethods) + " " + pattern).strip();
  }
}
