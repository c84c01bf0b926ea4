package dev.idempotent.spring.endings;

import static dev.idempotent.spring.endings.Patience.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicContainer.dynamicContainer;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.DynamicContainer;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.util.StringUtils;

/**
 * Ends a call in every way, for every kind of result, transaction and front, and compares what a
 * retry then gets with {@code endings/fates.txt}. To run some cells only, name their coordinates:
 * {@code -Dcells="MONO OWN"}.
 */
class EndingsMatrixTest {

  /** Cells run side by side, since some wait for Tomcat's once-a-second check of time-outs. */
  @AutoClose("shutdownNow")
  private final ExecutorService threads = Executors.newFixedThreadPool(24);

  @Tag("slow")
  @TestFactory
  Stream<DynamicContainer> theKeyHasTheFateThatTheTableGives() {
    return FateTable.possibleCells().stream()
        .filter(EndingsMatrixTest::isAskedFor)
        .collect(
            Collectors.groupingBy(MatrixApp.Setup::of, LinkedHashMap::new, Collectors.toList()))
        .entrySet()
        .stream()
        .map(group -> dynamicContainer(group.getKey().toString(), testsOf(group.getValue())));
  }

  /** The part of the matrix that is quick, in tests that mutation testing can run one by one. */
  @ParameterizedTest
  @EnumSource
  void soItHasForAPlainMethodOfEachKind(Kind kind) throws Throwable {
    Map<MatrixApp.Setup, List<Cell>> bySetup =
        FateTable.possibleCells().stream()
            .filter(cell -> cell.front() == Front.IDEMPOTENT && cell.kind() == kind)
            .collect(Collectors.groupingBy(MatrixApp.Setup::of));
    assertThat(bySetup.size()).isPositive();
    for (List<Cell> cells : bySetup.values()) {
      try (Stream<DynamicTest> tests = testsOf(cells)) {
        for (DynamicTest test : tests.toList()) {
          test.getExecutable().execute();
        }
      }
    }
  }

  @TestFactory
  Stream<DynamicTest> everyRowOfTheTableDecidesSomeCells() {
    Map<FateTable.Row, Long> decided =
        Cell.all().stream()
            .collect(Collectors.groupingBy(FateTable::rowFor, Collectors.counting()));
    return FateTable.ROWS.stream()
        .map(
            row ->
                dynamicTest(
                    "%d cells are %s: %s"
                        .formatted(
                            decided.getOrDefault(row, 0L),
                            row.isPossible() ? row.fate() : "impossible",
                            row.why()),
                    () -> assertThat(decided.containsKey(row)).as(row.why()).isTrue()));
  }

  /** A row that calls too much impossible would otherwise take tests away unnoticed. */
  @Test
  void theNumberOfPossibleCellsChangesOnlyOnPurpose() {
    assertThat(FateTable.possibleCells().size()).isEqualTo(1535);
  }

  private static boolean isAskedFor(Cell cell) {
    return cell.coordinates().stream()
        .map(Enum::name)
        .toList()
        .containsAll(List.of(StringUtils.tokenizeToStringArray(System.getProperty("cells"), " ")));
  }

  private Stream<DynamicTest> testsOf(List<Cell> cells) {
    MatrixApp app = new MatrixApp(cells);
    return cells.stream().map(cell -> start(app, cell)).toList().stream().onClose(app::close);
  }

  private DynamicTest start(MatrixApp app, Cell cell) {
    FateTable.Row row = FateTable.rowFor(cell);
    Future<Observed> observed = threads.submit(() -> play(app, cell));
    Observed expected = new Observed(row.fate(), cell.rowStands(row.fate()) ? 1 : 0);
    return dynamicTest(
        cell + " is " + row.fate(),
        () ->
            assertThat(await(cell, observed))
                .withFailMessage(
                    () ->
                        "%s: expected %s (%s), but was %s"
                            .formatted(cell, expected, row.why(), await(cell, observed)))
                .isEqualTo(expected));
  }

  private static Observed await(Cell cell, Future<Observed> observed) {
    try {
      return observed.get(2, TimeUnit.MINUTES);
    } catch (ExecutionException failed) {
      throw new AssertionError(cell + ": " + failed.getCause(), failed.getCause());
    } catch (InterruptedException | TimeoutException unfinished) {
      throw new AssertionError(cell + " did not end", unfinished);
    }
  }

  private static Observed play(MatrixApp app, Cell cell) throws Exception {
    try (Work work = app.newWork(cell)) {
      Caller caller = app.callerOf(work);
      caller.callFirst();
      Fate fate = Fate.of(() -> retry(caller, work), work::runs);
      if (fate == Fate.FREE) {
        assertThat(soon(() -> work.rowsOfRun(2) == 1)).as("the retry's row stands").isTrue();
      }
      return new Observed(fate, work.rowsOfRun(1));
    }
  }

  /** A void {@code @Async} method accepts every call, and gives its real answer later. */
  private static String retry(Caller caller, Work work) {
    String answer = caller.retry();
    if (work.cell.kind() != Kind.ASYNC_VOID || !answer.equals(Fate.ACCEPTED)) {
      return answer;
    }
    assertThat(soon(() -> work.runs() > 1 || !work.uncaught.isEmpty()))
        .as("the retry has run or been refused")
        .isTrue();
    return work.runs() > 1 ? answer : work.uncaught.remove().getCode();
  }

  private record Observed(Fate key, int rowsOfFirstRun) {
    @Override
    public String toString() {
      return key + " with " + rowsOfFirstRun + " row(s) of the first run";
    }
  }
}
