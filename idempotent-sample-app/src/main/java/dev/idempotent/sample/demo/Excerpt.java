package dev.idempotent.sample.demo;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.IntStream;
import org.springframework.core.io.ClassPathResource;

/** A declaration cut from the shop's own source, so that the page shows the code that runs. */
record Excerpt(String file, String code) {

  static Excerpt method(String className, String method) {
    return java(className, " " + method + "(");
  }

  static Excerpt java(String className, String marker) {
    String file = className + ".java";
    return new Excerpt(file, cut("sources/dev/idempotent/sample/" + file, marker));
  }

  static Excerpt resource(String file, String marker) {
    return new Excerpt(file, cut(file, marker));
  }

  /** The first declaration that holds the marker, from the blank line above it to its end. */
  private static String cut(String resource, String marker) {
    List<String> lines = read(resource);
    int declaration =
        IntStream.range(0, lines.size())
            .filter(i -> lines.get(i).contains(marker))
            .findFirst()
            .orElseThrow(() -> new IllegalStateException(resource + " has no '" + marker + "'"));
    int first = declaration;
    while (first > 0 && !lines.get(first - 1).isBlank()) {
      first--;
    }
    String lastLine =
        " {" + lines.get(declaration).indexOf(lines.get(declaration).strip()) + "}(}|\\S.*;)";
    int last = declaration;
    while (!lines.get(last).matches(lastLine)) {
      last++;
    }
    return String.join("\n", lines.subList(first, last + 1)).stripIndent();
  }

  private static List<String> read(String resource) {
    try {
      return new ClassPathResource(resource)
          .getContentAsString(StandardCharsets.UTF_8)
          .lines()
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
