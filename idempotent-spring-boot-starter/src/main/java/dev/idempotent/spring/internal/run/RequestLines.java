package dev.idempotent.spring.internal.run;

import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes a request's method, path and query so that the order of parameters does not matter. */
final class RequestLines {

  private RequestLines() {}

  /** Takes path and query as they were sent. Values of one parameter keep their order. */
  static String of(String method, String path, @Nullable String query) {
    if (query == null || query.isEmpty()) {
      return method + " " + path;
    }
    return Arrays.stream(query.split("&", -1))
        .sorted(Comparator.comparing(parameter -> parameter.split("=", 2)[0]))
        .collect(Collectors.joining("&", method + " " + path + "?", ""));
  }
}
