package dev.idempotent.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * What every {@link IdempotencyStore} must do. Extend it and return your store; it needs JUnit
 * Jupiter, AssertJ and Awaitility. Each test uses keys of its own, so the store need not be empty.
 */
public abstract class IdempotencyStoreContract {

  private static final Duration LONG = Duration.ofMinutes(10);
  private static final Duration SHORT = Duration.ofMillis(150);
  private static final Duration PATIENCE = Duration.ofSeconds(20);
  private static final byte[] NONE = {};
  private static final long A = 0x0123456789abcdefL;
  private static final long B = -2;

  private final String key = "contract:" + UUID.randomUUID();

  /** Returns the store under test: the same one throughout a test. */
  protected abstract IdempotencyStore store();

  @Test
  void theFirstClaimWinsAndTheSecondSeesIt() {
    assertThat(claim(key, A, LONG)).isEmpty();

    Entry holder = claim(key, B, LONG).orElseThrow();
    assertThat(holder.state()).isEqualTo(State.RUNNING);
    assertThat(holder.owner()).isEqualTo(A);
    assertThat(holder.result()).isEmpty();
  }

  @Test
  void aClaimThatIsSentTwiceStillWins() {
    claim(key, A, LONG);

    assertThat(claim(key, A, LONG)).isEmpty();
  }

  @Test
  void aRefusedClaimLeavesTheHoldersExpiryAlone() {
    claim(key, A, LONG);
    claim(key, B, Duration.ofMillis(1));

    awaitSilence(SHORT);
    assertThat(find(key).orElseThrow().owner()).isEqualTo(A);
  }

  @Test
  void anExpiredClaimCanBeTakenAndItsOldOwnerCanChangeNothing() {
    claim(key, A, SHORT);
    await().atMost(PATIENCE).until(() -> claim(key, B, LONG).isEmpty());

    assertThat(everyChangeBy(A).map(this::update)).containsOnly(false);
    Entry holder = find(key).orElseThrow();
    assertThat(holder.owner()).isEqualTo(B);
    assertThat(holder.state()).isEqualTo(State.RUNNING);
  }

  @Test
  void noChangeBringsAnExpiredKeyBack() {
    claim(key, A, SHORT);
    await().atMost(PATIENCE).until(() -> find(key).isEmpty());

    assertThat(everyChangeBy(A).map(this::update)).containsOnly(false);
    assertThat(find(key)).isEmpty();
  }

  @Test
  void silenceGrowsUntilARenewalEndsIt() {
    claim(key, A, LONG);
    awaitSilence(SHORT.multipliedBy(3));
    assertThat(claim(key, B, LONG).orElseThrow().silence()).isGreaterThan(SHORT.multipliedBy(2));

    Instant beforeRenewal = Instant.now();
    assertThat(update(Change.renew(key, A, LONG))).isTrue();

    Duration silence = find(key).orElseThrow().silence();
    assertThat(silence).isLessThan(Duration.between(beforeRenewal, Instant.now()).plus(SHORT));
  }

  @Test
  void aRenewalSetsTheExpiry() {
    claim(key, A, LONG);

    assertThat(update(Change.renew(key, A, SHORT))).isTrue();
    await().atMost(PATIENCE).until(() -> find(key).isEmpty());
  }

  @Test
  void aCompletionSetsTheExpiryAndItsResultGoesWithIt() {
    claim(key, A, LONG);
    update(Change.complete(key, A, SHORT, new byte[] {1}));

    await().atMost(PATIENCE).until(() -> claim(key, B, LONG).isEmpty());
    assertThat(find(key).orElseThrow().result()).isEmpty();
  }

  @Test
  void aMegabyteOfAnyBytesComesBackWhole() {
    byte[] result = new byte[(1 << 20) + 100];
    new Random(1).nextBytes(result);
    claim(key, A, LONG);

    assertThat(update(Change.complete(key, A, LONG, result))).isTrue();

    Entry holder = claim(key, B, LONG).orElseThrow();
    assertThat(holder.state()).isEqualTo(State.DONE);
    assertThat(holder.silence()).isZero();
    assertThat(holder.result()).isEqualTo(result);
    assertThat(find(key).orElseThrow().result()).isEqualTo(result);
  }

  @Test
  void aCompletionMayBeSentTwiceButNothingUndoesIt() {
    claim(key, A, LONG);
    update(Change.complete(key, A, LONG, NONE));

    assertThat(update(Change.complete(key, A, LONG, NONE))).isTrue();
    assertThat(update(Change.complete(key, B, LONG, NONE))).isFalse();
    assertThat(update(Change.renew(key, A, SHORT))).isFalse();
    assertThat(update(Change.release(key, A))).isFalse();
    assertThat(claim(key, A, LONG).orElseThrow().state()).isEqualTo(State.DONE);
  }

  @Test
  void anAbandonedKeyStaysAsUnknown() {
    claim(key, A, LONG);

    assertThat(update(Change.abandon(key, A, LONG))).isTrue();
    assertThat(claim(key, B, LONG).orElseThrow().state()).isEqualTo(State.UNKNOWN);
  }

  @Test
  void aReleasedKeyIsFree() {
    claim(key, A, LONG);

    assertThat(update(Change.release(key, A))).isTrue();
    assertThat(claim(key, B, LONG)).isEmpty();
  }

  @Test
  void removalDropsAnyonesKey() {
    claim(key, A, LONG);

    assertThat(store().remove(key).join()).isTrue();
    assertThat(store().remove(key).join()).isFalse();
    assertThat(claim(key, B, LONG)).isEmpty();
  }

  @Test
  void keysCompareExactly() {
    Stream<String> endings =
        Stream.of(
            "abc",
            "ABC",
            "abc ",
            "äbc",
            "订单",
            "😀",
            "😁",
            "{a}",
            "%",
            "_",
            "'; --",
            "\\",
            "x".repeat(600) + 1,
            "x".repeat(600) + 2);

    assertThat(endings.map(ending -> claim(key + ending, ending.hashCode(), LONG)))
        .containsOnly(Optional.empty());
  }

  @Test
  void eachChangeInABatchHasItsOwnFate() {
    List<Change> changes = new ArrayList<>();
    for (int i = 0; i < 210; i++) {
      claim(key + i, i % 7 == 0 ? B : A, LONG);
      changes.add(
          i % 2 == 0
              ? Change.complete(key + i, A, LONG, new byte[] {(byte) i})
              : Change.release(key + i, A));
    }

    List<Boolean> applied =
        store().updateAll(changes).stream().map(CompletableFuture::join).toList();

    for (int i = 0; i < changes.size(); i++) {
      assertThat(applied.get(i)).isEqualTo(i % 7 != 0);
      assertThat(find(key + i).map(Entry::state).orElse(null))
          .isEqualTo(i % 7 == 0 ? State.RUNNING : changes.get(i).state());
    }
    assertThat(find(key + 208).orElseThrow().result()).containsExactly(208);
  }

  @Test
  void eachClaimInABatchHasItsOwnAnswer() {
    List<String> keys = IntStream.range(0, 5).mapToObj(i -> key + "'\",{订" + i).toList();
    claim(keys.get(0), B, Duration.ofMillis(1));
    claim(keys.get(1), B, LONG);
    claim(keys.get(3), B, LONG);
    update(Change.complete(keys.get(3), B, LONG, new byte[] {7}));
    await().pollDelay(Duration.ZERO).atMost(PATIENCE).until(() -> find(keys.get(0)).isEmpty());

    // The second time, it meets its own first attempt.
    for (int sent = 0; sent < 2; sent++) {
      List<Optional<Entry>> holders = joined(store().claimAll(keys, A, LONG));

      assertThat(holders.stream().map(holder -> holder.map(Entry::state).orElse(null)))
          .containsExactly(null, State.RUNNING, null, State.DONE, null);
      assertThat(holders.get(3).orElseThrow().result()).containsExactly(7);
    }
    assertThat(keys.stream().map(each -> find(each).orElseThrow().owner()))
        .containsExactly(A, B, A, B, A);
  }

  @Test
  void aBatchIsRenewedAndCompletedExceptWhereAnotherHoldsTheKey() {
    List<String> keys = List.of(key + 1, key + 2, key + 3);
    claim(key + 2, B, LONG);
    joined(store().claimAll(keys, A, LONG));

    assertThat(
            joined(
                store().updateAll(keys.stream().map(each -> Change.renew(each, A, LONG)).toList())))
        .containsExactly(true, false, true);
    assertThat(
            joined(
                store()
                    .updateAll(
                        keys.stream().map(each -> Change.complete(each, A, LONG, NONE)).toList())))
        .containsExactly(true, false, true);
    assertThat(keys.stream().map(each -> find(each).orElseThrow().state()))
        .containsExactly(State.DONE, State.RUNNING, State.DONE);
  }

  @Test
  void racingBatchesGiveEachKeyOneHolder() {
    List<String> keys = IntStream.range(0, 30).mapToObj(i -> key + i).toList();
    List<String> reversed = new ArrayList<>(keys);
    Collections.reverse(reversed);

    List<CompletableFuture<Optional<Entry>>> one = store().claimAll(keys, A, LONG);
    List<CompletableFuture<Optional<Entry>>> other = store().claimAll(reversed, B, LONG);

    for (int i = 0; i < keys.size(); i++) {
      assertThat(one.get(i).join().isEmpty())
          .isNotEqualTo(other.get(keys.size() - 1 - i).join().isEmpty());
    }
  }

  private static <T> List<T> joined(List<CompletableFuture<T>> answers) {
    return answers.stream().map(CompletableFuture::join).toList();
  }

  @Test
  void racingClaimsAndReleasesNeverMakeTwoHolders() {
    AtomicInteger holders = new AtomicInteger();
    AtomicInteger wins = new AtomicInteger();
    AtomicLong owners = new AtomicLong();
    Runnable racer =
        () -> {
          for (int round = 0; round < 40; round++) {
            long owner = owners.incrementAndGet();
            if (claim(key, owner, LONG).isEmpty()) {
              assertThat(holders.incrementAndGet()).isOne();
              assertThat(update(Change.renew(key, owner, LONG))).isTrue();
              wins.incrementAndGet();
              holders.decrementAndGet();
              assertThat(update(Change.release(key, owner))).isTrue();
            }
          }
        };

    Stream.generate(() -> CompletableFuture.runAsync(racer, task -> new Thread(task).start()))
        .limit(16)
        .toList()
        .forEach(CompletableFuture::join);

    assertThat(wins).hasPositiveValue();
    assertThat(find(key)).isEmpty();
  }

  @Test
  void aWalkFindsWhatIsNotDoneUnderItsPrefixAlone() {
    // Patterns would take these characters for something else.
    String prefix = key + "*[?]\\%_:";
    assumeImplemented(store().findNotDone(prefix, null));
    List<String> running = IntStream.range(0, 20).mapToObj(i -> prefix + "订单 " + i).toList();
    running.forEach(each -> claim(each, A, LONG));
    for (String each : List.of(prefix + "done", prefix + "unknown", key + "other?%_:")) {
      claim(each, B, LONG);
    }
    update(Change.complete(prefix + "done", B, LONG, NONE));
    update(Change.abandon(prefix + "unknown", B, LONG));
    claim(prefix + "expired", A, Duration.ofMillis(1));
    await().atMost(PATIENCE).until(() -> find(prefix + "expired").isEmpty());

    Map<String, Entry> found = new HashMap<>();
    String cursor = null;
    do {
      KeyPage page = store().findNotDone(prefix, cursor).join();
      found.putAll(page.entries());
      cursor = page.next();
    } while (cursor != null);

    assertThat(found.remove(prefix + "unknown").state()).isEqualTo(State.UNKNOWN);
    assertThat(found).containsOnlyKeys(running);
    assertThat(found.values())
        .allSatisfy(
            entry -> {
              assertThat(entry.state()).isEqualTo(State.RUNNING);
              assertThat(entry.owner()).isEqualTo(A);
              assertThat(entry.silence()).isLessThan(LONG.dividedBy(2));
            });
  }

  @Test
  void anOverwriteNeedsTheOwnerAndStateAndNeverShortensTheLife() {
    Change done = Change.complete(key, A, Duration.ZERO, new byte[] {0, -1});
    assumeImplemented(store().overwrite(State.UNKNOWN, done));
    assertThat(find(key)).isEmpty();
    claim(key, A, LONG);
    update(Change.abandon(key, A, LONG));

    assertThat(overwrite(State.RUNNING, done)).isFalse();
    assertThat(overwrite(State.UNKNOWN, Change.complete(key, B, LONG, NONE))).isFalse();
    assertThat(overwrite(State.UNKNOWN, done)).isTrue();
    assertThat(overwrite(State.UNKNOWN, Change.complete(key, A, Duration.ZERO, NONE))).isTrue();
    assertThat(find(key).orElseThrow().result()).containsExactly(0, -1);

    assertThat(overwrite(State.DONE, Change.complete(key, A, Duration.ZERO, NONE))).isTrue();
    claim(key + ":timer", A, SHORT);
    await().atMost(PATIENCE).until(() -> find(key + ":timer").isEmpty());
    assertThat(find(key).orElseThrow().state()).isEqualTo(State.DONE);
    assertThat(find(key).orElseThrow().result()).isEmpty();
  }

  @Test
  void anOverwriteLengthensAShortLife() {
    Change done = Change.complete(key, A, LONG, NONE);
    assumeImplemented(store().overwrite(State.RUNNING, done));
    await()
        .atMost(PATIENCE)
        .until(() -> claim(key, A, SHORT).isPresent() || overwrite(State.RUNNING, done));

    claim(key + ":timer", A, SHORT);
    await().atMost(PATIENCE).until(() -> find(key + ":timer").isEmpty());
    assertThat(find(key).orElseThrow().state()).isEqualTo(State.DONE);
  }

  /** A store may leave out what only the endpoint needs. */
  private static void assumeImplemented(CompletableFuture<?> answer) {
    Throwable failure = answer.handle((value, thrown) -> thrown).join();
    assumeFalse(failure instanceof UnsupportedOperationException);
  }

  private boolean overwrite(State from, Change completion) {
    return store().overwrite(from, completion).join();
  }

  private Stream<Change> everyChangeBy(long owner) {
    return Stream.of(
        Change.renew(key, owner, LONG),
        Change.complete(key, owner, LONG, NONE),
        Change.abandon(key, owner, LONG),
        Change.release(key, owner));
  }

  private void awaitSilence(Duration atLeast) {
    await().atMost(PATIENCE).until(() -> find(key).orElseThrow().silence().compareTo(atLeast) >= 0);
  }

  private Optional<Entry> claim(String claimed, long owner, Duration hold) {
    return store().claim(claimed, owner, hold).join();
  }

  private boolean update(Change change) {
    return store().update(change).join();
  }

  private Optional<Entry> find(String wanted) {
    return store().find(wanted).join();
  }
}
