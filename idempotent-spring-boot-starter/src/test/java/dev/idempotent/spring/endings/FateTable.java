package dev.idempotent.spring.endings;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.core.io.ClassPathResource;

/** Reads {@code endings/fates.txt}, whose head explains its form. */
final class FateTable {

  private static final List<Enum<?>> VALUES =
      Stream.<Enum<?>[]>of(Front.values(), Kind.values(), Transaction.values(), Ending.values())
          .flatMap(Arrays::stream)
          .toList();

  static final List<Row> ROWS = read();

  private FateTable() {}

  static Row rowFor(Cell cell) {
    return ROWS.stream()
        .filter(row -> row.covers(cell))
        .findFirst()
        .orElseThrow(() -> new AssertionError("The table says nothing of " + cell));
  }

  static List<Cell> possibleCells() {
    return Cell.all().stream().filter(cell -> rowFor(cell).isPossible()).toList();
  }

  private static List<Row> read() {
    try {
      return new ClassPathResource("endings/fates.txt")
          .getContentAsString(StandardCharsets.UTF_8)
          .lines()
          .filter(line -> !line.isBlank() && !line.startsWith("#"))
          .map(FateTable::parse)
          .toList();
    } catch (IOException unreadable) {
      throw new UncheckedIOException(unreadable);
    }
  }

  private static Row parse(String line) {
    String[] columns = line.split("\\s*\\|\\s*", 3);
    return new Row(
        columns[0].equals("impossible") ? null : Fate.valueOf(columns[0]),
        Arrays.stream(columns[1].split(" +", -1)).map(FateTable::alternatives).toList(),
        columns[2]);
  }

  private static Set<Enum<?>> alternatives(String term) {
    return Arrays.stream(term.split(",", -1)).map(FateTable::value).collect(Collectors.toSet());
  }

  private static Enum<?> value(String name) {
    return VALUES.stream()
        .filter(value -> value.name().equals(name))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("No axis has " + name));
  }

  /** A line of the table. Its fate is null where the cells are impossible. */
  record Row(Fate fate, List<Set<Enum<?>>> terms, String why) {

    boolean isPossible() {
      return fate != null;
    }

    boolean covers(Cell cell) {
      return terms.stream().noneMatch(term -> Collections.disjoint(term, cell.coordinates()));
    }
  }
}
