package dev.idempotent.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class InMemoryIdempotencyStoreTest extends IdempotencyStoreContract {

  private static final Duration MINUTE = Duration.ofMinutes(1);

  private final IdempotencyStore store = new InMemoryIdempotencyStore();
  private Instant now = Instant.EPOCH;

  @Override
  protected IdempotencyStore store() {
    return store;
  }

  @Test
  void whenFullItRefusesNewKeysAndKeepsEveryLiveOne() {
    IdempotencyStore small = new InMemoryIdempotencyStore(() -> now, 10_000);
    long taken =
        IntStream.range(0, 100)
            .filter(i -> !small.claim("k" + i, i, MINUTE).isCompletedExceptionally())
            .count();

    assertThat(taken).isBetween(20L, 50L);
    assertThatThrownBy(() -> small.claim("more", 1, MINUTE).join()).hasMessageContaining("full");
    assertThat(IntStream.range(0, (int) taken))
        .allMatch(i -> small.find("k" + i).join().isPresent());

    now = now.plus(MINUTE);
    assertThat(small.claim("more", 1, MINUTE).join()).isEmpty();
  }

  @Test
  void aResultThatDoesNotFitIsLeftOutButItsKeyCompletes() {
    IdempotencyStore small = new InMemoryIdempotencyStore(() -> now, 10_000);
    for (String key : List.of("fits", "too much")) {
      assertThat(small.claim(key, 1, MINUTE).join()).isEmpty();
      assertThat(small.update(Change.complete(key, 1, MINUTE, new byte[6_000])).join()).isTrue();
    }

    assertThat(small.find("fits").join().orElseThrow().result()).hasSize(6_000);
    Entry second = small.find("too much").join().orElseThrow();
    assertThat(second.state()).isEqualTo(State.DONE);
    assertThat(second.result()).isEmpty();
  }

  @Test
  void keysAndResultsCountToTheLastByte() {
    String key = "k".repeat(100);
    int row = 256 + 2 * key.length();
    assertThat(new InMemoryIdempotencyStore(() -> now, row - 1).claim(key, 1, MINUTE))
        .isCompletedExceptionally();
    assertThat(new InMemoryIdempotencyStore(() -> now, row).claim(key, 1, MINUTE))
        .isCompletedWithValue(Optional.empty());

    IdempotencyStore exact = new InMemoryIdempotencyStore(() -> now, row + 10);
    exact.claim(key, 1, MINUTE).join();
    exact.update(Change.complete(key, 1, MINUTE, new byte[10])).join();
    assertThat(exact.find(key).join().orElseThrow().result()).hasSize(10);
  }

  @Test
  void clearingFreesEveryKeyAndAllTheRoom() {
    InMemoryIdempotencyStore forOneKey = new InMemoryIdempotencyStore(() -> now, 300);
    forOneKey.claim("k", 1, MINUTE).join();

    forOneKey.clear();

    assertThat(forOneKey.claim("k", 2, MINUTE.multipliedBy(2)).join()).isEmpty();
    now = now.plus(MINUTE);
    assertThat(forOneKey.find("k").join()).isPresent();
  }

  @Test
  void aStoreWithoutRoomIsRefused() {
    assertThatThrownBy(() -> new InMemoryIdempotencyStore(() -> now, 0))
        .hasMessageContaining("capacity");
  }

  @Test
  @Tag("long")
  void aMillionKeysAreWalkedAThousandAtATime() {
    IdempotencyStore large = new InMemoryIdempotencyStore(() -> now, Long.MAX_VALUE);
    IntStream.range(0, 1_000_000).forEach(i -> large.claim("k" + i, i, MINUTE).join());

    long owners = 0;
    String cursor = null;
    do {
      KeyPage page = large.findNotDone("k", cursor).join();
      assertThat(page.entries()).hasSize(1_000);
      owners += page.entries().values().stream().mapToLong(Entry::owner).sum();
      cursor = page.next();
    } while (cursor != null);

    assertThat(owners).isEqualTo(999_999L * 1_000_000 / 2);
  }
}
