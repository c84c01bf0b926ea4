package dev.idempotent.internal.guard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.idempotent.store.Entry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StoredKeysTest extends GuardFixture {
  private static final Replay.Codec TEXT =
      new Replay.Codec() {
        @Override
        public byte[] encode(Object result) {
          return result.toString().getBytes(UTF_8);
        }

        @Override
        public Object decode(byte[] stored) {
          return new String(stored, UTF_8);
        }
      };

  private final Guard direct = new Guard(store.real, TIMEOUT, List.of(), time);
  private final StoredKeys keys = direct.keys();

  @Test
  void anErasedKeyStaysSpentAndItsCopiesLoseTheResultToo() {
    run(replayed(KEY, "request", "former", "更早"), Ending.returned("card 4242"));
    assertThat(stored(KEY))
        .matches("1:[\\w-]{43}:[\\w-]{43}\\+\n(former\n更早|更早\nformer)\0card 4242");

    assertThat(now(keys.erase(KEY))).isTrue();

    assertThat(List.of(stored(KEY), stored("former"), stored("更早")))
        .allMatch(head -> head.length() == 89);
    assertRefused("result_unavailable", run(replayed(KEY, "request")));
    assertRefused("result_unavailable", run(replayed("former", "request")));
    assertRefused("key_reused", run(replayed(KEY, "another request")));
    assertThat(now(keys.erase(KEY))).isFalse();
  }

  @Test
  void aFormerKeyThatAnotherCallHasTakenKeepsItsResult() throws Throwable {
    run(replayed(KEY, "request", "former"), Ending.returned("mine"));
    now(guard.forget("former"));
    run(replayed("former", "request"), Ending.returned("theirs"));

    now(keys.erase(KEY));

    assertThat(run(replayed("former", "request")).get()).isEqualTo("theirs");
  }

  @Test
  void aKeyThatIsMarkedDoneOutlivesItsLeaseButALaterHolderIsLeftAlone() {
    store.real.claim(KEY, 1, Duration.ofSeconds(1)).join();
    Entry first = store.peek(KEY).orElseThrow();
    store.real.remove(KEY).join();
    store.real.claim(KEY, 2, Duration.ofSeconds(1)).join();
    assertThat(now(keys.markDone(KEY, first, TTL))).isFalse();

    assertThat(now(keys.markDone(KEY, store.peek(KEY).orElseThrow(), TTL))).isTrue();

    time.advanceMillis(2_000);
    assertRefused("duplicate_request", run(call()));
  }

  @Test
  void aListingWalksTheStoreAndThenEachLedger() {
    direct.backWith(new Rows(Listing.Kind.OUTCOME_UNKNOWN, "row"));
    direct.backWith(new Rows(Listing.Kind.UNFINISHED, "operation"));
    List<String> silent = IntStream.range(0, 2_500).mapToObj(i -> "k" + i).toList();
    silent.forEach(key -> store.real.claim(key, 1, TTL).join());
    time.advanceMillis(30_000);
    store.real.claim("alive", 1, TTL).join();

    assertThat(all(Listing.Kind.OUTCOME_UNKNOWN))
        .hasSize(2_502)
        .containsAll(silent)
        .endsWith("row1", "row2");
    assertThat(all(Listing.Kind.UNFINISHED)).containsExactly("operation1", "operation2");
    assertThat(now(keys.erase("row"))).isTrue();
    assertThat(now(direct.forget("operation"))).isTrue();
    assertThat(now(direct.find("operation"))).isPresent();
    assertThatThrownBy(() -> now(keys.list(Listing.Kind.UNFINISHED, "", "2.")))
        .hasCauseInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void aStoreWithoutTheOperatorsMethodsSaysWhichItLacks() {
    run(replayed(KEY, "request"));

    assertThatThrownBy(() -> now(guard.keys().erase(KEY)))
        .hasMessageContainingAll("FaultyStore", "IdempotencyStore.overwrite");
    assertThatThrownBy(() -> now(guard.keys().list(Listing.Kind.OUTCOME_UNKNOWN, "", null)))
        .hasMessageContaining("IdempotencyStore.findNotDone");
  }

  private List<String> all(Listing.Kind kind) {
    List<String> found = new ArrayList<>();
    String cursor = null;
    do {
      Listing page = now(keys.list(kind, "", cursor));
      assertThat(page.items()).hasSizeLessThanOrEqualTo(1_000);
      page.items().forEach(item -> found.add(item.key()));
      cursor = page.next();
    } while (cursor != null);
    return found;
  }

  private String stored(String key) {
    return new String(store.peek(key).orElseThrow().result(), UTF_8);
  }

  private Call replayed(String key, String request, String... formers) {
    return new Call(
        operation.build(),
        key,
        Stream.of(formers)
            .map(former -> new FormerKey(former, "caller", request, FormerKey.Kind.SAME))
            .toList(),
        result -> false,
        new Replay("caller", request, TEXT, false),
        CallerTransaction.NONE,
        ErrorCode::code);
  }

  /** Holds the key {@code name}, and lists two more, on a page each. */
  private record Rows(Listing.Kind has, String name) implements Ledger {
    @Override
    public CompletableFuture<Listing> list(Listing.Kind kind, String prefix, String cursor) {
      Listing.Item item =
          new Listing.Item(name + (cursor == null ? "1" : cursor), null, null, null);
      return completedFuture(
          kind == has ? new Listing(List.of(item), cursor == null ? "2" : null) : Listing.NONE);
    }

    @Override
    public CompletableFuture<Optional<Entry>> find(String key) {
      return completedFuture(
          Optional.of(Claim.done(Receipt.NONE)).filter(entry -> key.equals(name)));
    }

    @Override
    public CompletableFuture<Boolean> remove(String key) {
      return completedFuture(key.equals(name));
    }

    @Override
    public CompletableFuture<Boolean> markDone(String key) {
      return remove(key);
    }

    @Override
    public CompletableFuture<Boolean> erase(String key) {
      return remove(key);
    }
  }
}
