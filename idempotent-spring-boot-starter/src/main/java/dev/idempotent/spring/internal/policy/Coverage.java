package dev.idempotent.spring.internal.policy;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Where a policy was declared, and so which of its handler's requests it guards. */
public final class Coverage {
  static final Set<String> POST_AND_PATCH = Set.of("POST", "PATCH");

  /** The method's own annotation, which guards every call. */
  static final Coverage METHOD = new Coverage("method", null, List.of());

  /** The annotation on its class, which guards POST and PATCH requests. */
  static final Coverage CLASS = new Coverage("class", null, List.of());

  private final String source;
  private final @Nullable HttpRule rule;
  private final List<HttpRule> earlier;

  private Coverage(String source, @Nullable HttpRule rule, List<HttpRule> earlier) {
    this.source = source;
    this.rule = rule;
    this.earlier = earlier;
  }

  /** A rule guards the requests that it is the first to match. */
  static Coverage ofRule(List<HttpRule> rules, int index) {
    return new Coverage(
        "idempotent.http.rules[" + index + "]", rules.get(index), rules.subList(0, index));
  }

  public boolean isEveryCall() {
    return this == METHOD;
  }

  IdempotentProperties.@Nullable Rule rule() {
    return rule == null ? null : rule.settings();
  }

  /** Returns whether it guards a request. The path is as it was sent, after the context path. */
  public boolean covers(String httpMethod, String path) {
    return rule == null
        ? isEveryCall() || POST_AND_PATCH.contains(httpMethod)
        : rule.matches(httpMethod, path)
            && earlier.stream().noneMatch(other -> other.matches(httpMethod, path));
  }

  /** Returns whether it may guard some request to a mapping such as {@code /owners/{id}}. */
  public boolean mayCover(String httpMethod, String pattern) {
    return rule == null
        ? covers(httpMethod, pattern)
        : rule.mayMatchSome(httpMethod, pattern)
            && earlier.stream().noneMatch(other -> other.matchesAll(httpMethod, pattern));
  }

  /** Returns {@code method}, {@code class}, or the rule's property. */
  @Override
  public String toString() {
    return source;
  }
}
