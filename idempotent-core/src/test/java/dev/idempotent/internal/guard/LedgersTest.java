package dev.idempotent.internal.guard;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.store.Entry;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What an operator gets with no ledger, or with several. */
class LedgersTest extends GuardFixture {

  @Test
  void withoutALedgerNothingIsUnfinished() {
    assertThat(now(guard.keys().list(Listing.Kind.UNFINISHED, "", null))).isEqualTo(Listing.NONE);
  }

  @Test
  void anotherInstanceGoesOnWithACursorWhateverOrderItsLedgersCameIn() {
    Guard other = new Guard(store, TIMEOUT, List.of(), time);
    List.of(new Orders(), new Payments()).forEach(guard::backWith);
    List.of(new Payments(), new Orders()).forEach(other::backWith);

    Listing first = now(guard.keys().list(Listing.Kind.UNFINISHED, "", null));
    Listing second = now(other.keys().list(Listing.Kind.UNFINISHED, "", first.next()));

    assertThat(Stream.concat(first.items().stream(), second.items().stream()))
        .extracting(Listing.Item::key)
        .containsExactlyInAnyOrder("Orders", "Payments");
  }

  @Test
  void aKeyThatIsDoneInTheStoreIsStillMarkedInEveryLedger() {
    Entry done = Claim.done(Receipt.NONE);
    guard.backWith(new Orders());
    guard.backWith(new Payments());

    assertThat(now(guard.keys().markDone("Orders", done, TTL))).isTrue();
    assertThat(now(guard.keys().markDone("Payments", done, TTL))).isTrue();
    assertThat(now(guard.keys().markDone("unrecorded", done, TTL))).isFalse();
  }

  @Test
  void ofSeveralDatabasesTheFirstThatHasARowCountsHoweverLateItAnswers() {
    CompletableFuture<Optional<String>> slow = new CompletableFuture<>();
    CompletableFuture<Optional<String>> found =
        StoredKeys.first(
            Stream.of(
                completedFuture(Optional.empty()), slow, completedFuture(Optional.of("third"))));

    slow.complete(Optional.of("second"));

    assertThat(now(found)).contains("second");
  }

  private static final class Orders extends OneRow {}

  private static final class Payments extends OneRow {}

  /** Its one unfinished key is the name of its class. */
  private abstract static class OneRow implements Ledger {
    private final String name = getClass().getSimpleName();

    @Override
    public CompletableFuture<Listing> list(Listing.Kind kind, String prefix, String cursor) {
      return completedFuture(new Listing(List.of(new Listing.Item(name, null, null, null)), null));
    }

    @Override
    public CompletableFuture<Boolean> markDone(String key) {
      return completedFuture(key.equals(name));
    }

    @Override
    public CompletableFuture<Optional<Entry>> find(String key) {
      throw new UnsupportedOperationException();
    }

    @Override
    public CompletableFuture<Boolean> remove(String key) {
      throw new UnsupportedOperationException();
    }

    @Override
    public CompletableFuture<Boolean> erase(String key) {
      throw new UnsupportedOperationException();
    }
  }
}
