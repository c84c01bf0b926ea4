package dev.idempotent.spring.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SimulationTest {
  private static final int HISTORIES = 3_000;

  /** {@code scripts/test-long simulation} sets the properties. */
  @Test
  void everyHistoryKeepsThePromisesAndTogetherTheyReachEveryState() {
    long first = Long.getLong("simulation.seed", 0);
    long histories = Long.getLong("simulation.histories", HISTORIES);
    try (Simulation simulation = new Simulation(Bug.NONE)) {
      Map<Sight, Integer> reached = simulation.check(first, histories);

      if (histories == 1) {
        System.out.println(simulation.play(first, true).trace());
      } else if (histories > HISTORIES) {
        reached.forEach((sight, count) -> System.out.printf("%9d %s%n", count, sight));
      }
      if (histories >= HISTORIES) {
        assertThat(reached).as("histories that reach each state").doesNotContainValue(0);
      }
    }
  }

  @Test
  void aSeedFixesItsHistory() {
    try (Simulation simulation = new Simulation(Bug.NONE)) {
      Set<String> traces = new HashSet<>();
      for (long seed = 0; seed < 200; seed++) {
        Scheduler first = simulation.play(seed, true);
        Scheduler untraced = simulation.play(seed, false);

        assertThat(simulation.play(seed, true).trace()).isEqualTo(first.trace());
        assertThat(untraced.random.nextLong()).isEqualTo(first.random.nextLong());
        traces.add(first.trace());
      }
      assertThat(traces).hasSize(200);
    }
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NONE")
  void aPlantedBugIsFound(Bug bug) {
    try (Simulation simulation = new Simulation(bug)) {
      assertThatThrownBy(() -> simulation.check(0, HISTORIES))
          .isInstanceOf(AssertionError.class)
          .hasMessageContaining("To run it again: scripts/test-long simulation")
          .hasMessageContaining("store: claim of")
          .hasMessageContaining("VIOLATION")
          .hasMessageNotContaining("Crashed");
    }
  }
}
