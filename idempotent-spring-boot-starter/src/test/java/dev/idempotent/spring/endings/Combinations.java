package dev.idempotent.spring.endings;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;

/** Builds the arguments of a parameterized test. */
final class Combinations {

  private Combinations() {}

  /** Returns each way to take one value from each list. */
  static Stream<Arguments> of(List<?>... axes) {
    Stream<List<Object>> rows = Stream.of(List.of());
    for (List<?> axis : axes) {
      rows = rows.flatMap(row -> axis.stream().map(value -> append(row, value)));
    }
    return rows.map(row -> Arguments.of(row.toArray()));
  }

  private static List<Object> append(List<Object> row, Object value) {
    return Stream.concat(row.stream(), Stream.of(value)).toList();
  }
}
