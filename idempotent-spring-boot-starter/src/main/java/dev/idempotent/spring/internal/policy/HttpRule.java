package dev.idempotent.spring.internal.policy;

import dev.idempotent.spring.internal.policy.IdempotentProperties.Rule;
import java.util.List;
import java.util.regex.Pattern;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import org.springframework.web.util.pattern.PatternParseException;

/**
 * Matches one of {@code idempotent.http.rules} against a request, which is exact, or at start-up
 * against a handler's pattern, where doubt counts as "some requests, but not all".
 */
final class HttpRule {
  private static final PathPatternParser PARSER = PathPatternParser.defaultInstance;
  private static final Pattern STRAY_PERCENT = Pattern.compile("%(?!\\p{XDigit}{2})");

  private final Rule settings;
  private final List<String> methods;
  private final List<PathPattern> paths;
  private final List<PathPattern> exclude;

  HttpRule(Rule settings) {
    this.settings = settings;
    this.methods = settings.methods().stream().map(Enum::name).toList();
    this.paths = settings.paths().stream().map(HttpRule::parse).toList();
    this.exclude = settings.exclude().stream().map(HttpRule::parse).toList();
  }

  private static PathPattern parse(String pattern) {
    try {
      return PARSER.parse(PARSER.initFullPathPattern(pattern.strip()));
    } catch (PatternParseException bad) {
      throw new IllegalStateException(
          "idempotent.http.rules has the bad pattern " + pattern + ": " + bad.getMessage(), bad);
    }
  }

  Rule settings() {
    return settings;
  }

  boolean matches(String httpMethod, String path) {
    if (!methods.contains(httpMethod)) {
      return false;
    }
    PathContainer parsed = parsePath(path);
    return paths.stream().anyMatch(each -> each.matches(parsed))
        && exclude.stream().noneMatch(each -> each.matches(parsed));
  }

  boolean mayMatchSome(String httpMethod, String mapping) {
    return methods.contains(httpMethod)
        && paths.stream().anyMatch(each -> takes(each, mapping, true))
        && exclude.stream().noneMatch(each -> takes(each, mapping, false));
  }

  boolean matchesAll(String httpMethod, String mapping) {
    return methods.contains(httpMethod)
        && paths.stream().anyMatch(each -> takes(each, mapping, false))
        && exclude.stream().noneMatch(each -> takes(each, mapping, true));
  }

  /** Compares segment by segment; {@code inDoubt} is the answer where it depends on the request. */
  private static boolean takes(PathPattern pattern, String mapping, boolean inDoubt) {
    String[] ours = pattern.getPatternString().split("/", -1);
    String[] theirs = PARSER.initFullPathPattern(mapping.isEmpty() ? "/" : mapping).split("/", -1);
    for (int i = 0; i < Math.max(ours.length, theirs.length); i++) {
      if (i < ours.length && isRest(ours[i])) {
        return i == ours.length - 1 || inDoubt;
      }
      if (i < theirs.length && isRest(theirs[i])) {
        return inDoubt;
      }
      if (i >= ours.length || i >= theirs.length || !takes(ours[i], theirs[i], inDoubt)) {
        return false;
      }
    }
    return true;
  }

  private static boolean takes(String ours, String theirs, boolean inDoubt) {
    if (!theirs.matches(".*[{*?].*")) {
      return parse("/" + ours).matches(parsePath("/" + theirs));
    }
    return inDoubt || ours.equals(theirs) || ours.matches("\\*|\\{[\\w-]+}");
  }

  private static boolean isRest(String segment) {
    return segment.equals("**") || segment.startsWith("{*");
  }

  /** With Ant matching, Spring MVC has decoded the path already. */
  private static PathContainer parsePath(String path) {
    return PathContainer.parsePath(STRAY_PERCENT.matcher(path).replaceAll("%25"));
  }
}
