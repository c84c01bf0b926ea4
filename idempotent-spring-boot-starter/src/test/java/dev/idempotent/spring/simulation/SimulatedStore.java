package dev.idempotent.spring.simulation;

import static dev.idempotent.spring.simulation.Scheduler.MS;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.idempotent.internal.guard.Outcome;
import dev.idempotent.internal.guard.StoreFullException;
import dev.idempotent.store.Change;
import dev.idempotent.store.Entry;
import dev.idempotent.store.IdempotencyStore;
import dev.idempotent.store.InMemoryIdempotencyStore;
import dev.idempotent.store.KeyPage;
import dev.idempotent.store.State;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The memory store on the simulated clock, behind a network. It keeps each key's tenures. */
final class SimulatedStore {
  final Network network;
  final Spans full = new Spans();
  private final Scheduler scheduler;
  private final Bug bug;
  private final InMemoryIdempotencyStore data;
  private final Map<String, List<Tenure>> tenures = new HashMap<>();

  /** Each request has its own copy of its key, and that is how its claims are told from others. */
  private final IdentityHashMap<String, Request> senders = new IdentityHashMap<>();

  private Consumer<Tenure> onRefusal = holder -> {};

  SimulatedStore(Scheduler scheduler, Bug bug) {
    this.scheduler = scheduler;
    this.bug = bug;
    this.network =
        new Network(scheduler, new Server(scheduler, bug == Bug.RENEWALS_BEHIND_CLAIMS), true);
    this.data =
        new InMemoryIdempotencyStore(() -> Instant.ofEpochMilli(scheduler.now() / MS), 64L << 20);
  }

  /** Without {@code batches}, each key of a batch has a fate of its own, as on a cluster. */
  IdempotencyStore connect(Instance instance, boolean batches) {
    return new Client(instance, batches);
  }

  void expect(Request request) {
    senders.put(request.key, request);
  }

  void onRefusal(Consumer<Tenure> check) {
    onRefusal = check;
  }

  List<Tenure> tenuresOf(String key) {
    return tenures.getOrDefault(key, List.of());
  }

  void lose(String key) {
    Tenure tenure = current(key);
    if (tenure != null) {
      scheduler.trace(() -> "FAULT the store loses " + key);
      tenure.ended(Tenure.End.LOST, scheduler.now());
      data.remove(key).join();
    }
  }

  /** A replica takes over, and lacks the key's last write if that is newer than {@code lag}. */
  void failOver(String key, long lag) {
    List<Tenure> all = tenuresOf(key);
    long now = scheduler.now();
    Tenure last = all.isEmpty() ? null : all.get(all.size() - 1);
    if (last == null || last.from > now - lag) {
      lose(key);
    } else if (last.runningUntil < now
        && last.runningUntil > now - lag
        && last.end != Tenure.End.LOST) {
      lose(key);
      scheduler.trace(() -> "FAULT a replica still has " + last.holder + " running");
      Duration life = Duration.ofMillis(last.holder.hold() / MS / 2);
      data.claim(key, last.owner, life).join();
      Tenure revived = new Tenure(last.holder, last.owner, now, true);
      revived.written(State.RUNNING, now, life);
      all.add(revived);
      scheduler.saw(Sight.FAILOVER_REVIVES_CLAIM);
    }
  }

  private @Nullable Tenure current(String key) {
    List<Tenure> all = tenuresOf(key);
    Tenure last = all.isEmpty() ? null : all.get(all.size() - 1);
    return last != null && scheduler.now() < last.until ? last : null;
  }

  private Claimed claim(String key, long owner, Duration hold, boolean late) {
    long now = scheduler.now();
    Request sender = senders.get(key);
    Tenure holder = current(key);
    if (holder == null && full.touch(now, now)) {
      scheduler.saw(Sight.STORE_FULL);
      scheduler.trace(() -> "  store: claim of " + sender + " -> full");
      return new Claimed(
          CompletableFuture.failedFuture(new StoreFullException(new Network.Broken("OOM"))), null);
    }
    CompletableFuture<Optional<Entry>> answer = data.claim(key, owner, hold);
    Optional<Entry> found = answer.join();
    scheduler.trace(
        () ->
            "  store: claim of "
                + sender
                + found.map(entry -> " -> " + entry.state()).orElse(" -> won"));
    if (holder == null && sender != null) {
      holder = new Tenure(sender, owner, now, late);
      holder.written(State.RUNNING, now, hold);
      tenures.computeIfAbsent(key, first -> new ArrayList<>()).add(holder);
    } else if (holder != null && found.isPresent() && holder.state == State.RUNNING) {
      onRefusal.accept(holder);
    }
    return new Claimed(answer, holder);
  }

  private boolean update(Change sent) {
    long now = scheduler.now();
    Tenure holder = current(sent.key());
    Change change =
        bug == Bug.NO_OWNER_CHECK && holder != null
            ? new Change(sent.key(), holder.owner, sent.state(), sent.ttl(), sent.result())
            : sent;
    State state = change.state();
    if ((bug == Bug.RENEWALS_IGNORED && state == State.RUNNING)
        || (bug == Bug.TAKE_BACKS_IGNORED && state == null && isUnwanted(holder))) {
      return true;
    }
    boolean applied = data.update(change).join();
    scheduler.trace(() -> "  store: " + describe(sent) + (applied ? " -> ok" : " -> refused"));
    if (holder != null && holder.owner != change.owner()) {
      scheduler.saw(Sight.STALE_OWNER_REFUSED);
    } else if (holder != null && applied && holder.state == State.RUNNING) {
      note(holder, state);
      if (state == null) {
        holder.ended(Tenure.End.RELEASED, now);
      } else {
        holder.written(state, now, change.ttl());
      }
    }
    return applied;
  }

  private static boolean isUnwanted(@Nullable Tenure tenure) {
    return tenure != null && tenure.holder.outcome == Outcome.STORE_UNAVAILABLE;
  }

  private void note(Tenure tenure, @Nullable State state) {
    long now = scheduler.now();
    if (state == null && isUnwanted(tenure)) {
      scheduler.saw(Sight.CLAIM_TAKEN_BACK);
    } else if (state == null && !tenure.holder.decided) {
      scheduler.saw(Sight.BATCH_GIVES_KEYS_UP);
    } else if (state == State.DONE && now - tenure.holder.endedAt > 300 * MS) {
      scheduler.saw(Sight.OUTCOME_WRITTEN_LATE);
    } else if (state == State.RUNNING && network.server.busy.touch(now, now)) {
      scheduler.saw(Sight.RENEWED_UNDER_OVERLOAD);
    }
  }

  private String describe(Change change) {
    State state = change.state();
    return (state == null ? "release" : state == State.RUNNING ? "renewal" : state.name())
        + " of "
        + senders.get(change.key());
  }

  private record Claimed(CompletableFuture<Optional<Entry>> answer, @Nullable Tenure tenure) {}

  private final class Client implements IdempotencyStore {
    private final Instance instance;
    private final boolean batches;

    Client(Instance instance, boolean batches) {
      this.instance = instance;
      this.batches = batches;
    }

    @Override
    public CompletableFuture<Optional<Entry>> claim(String key, long owner, Duration hold) {
      return claimAll(List.of(key), owner, hold).get(0);
    }

    @Override
    public List<CompletableFuture<Optional<Entry>>> claimAll(
        List<String> keys, long owner, Duration hold) {
      keys.forEach(key -> tell(key, null));
      List<CompletableFuture<Claimed>> replies =
          sendAll(
              keys,
              key -> "claim of " + senders.get(key),
              true,
              (key, late) -> SimulatedStore.this.claim(key, owner, hold, late));
      List<CompletableFuture<Optional<Entry>>> answers = new ArrayList<>(keys.size());
      for (int i = 0; i < keys.size(); i++) {
        String key = keys.get(i);
        answers.add(
            replies
                .get(i)
                .thenCompose(
                    reply -> {
                      tell(key, reply.tenure);
                      return reply.answer;
                    }));
      }
      return answers;
    }

    private void tell(String key, @Nullable Tenure tenure) {
      Request sender = senders.get(key);
      if (sender != null && !sender.decided) {
        sender.found = tenure;
        if (tenure != null) {
          sender.toldTaken = !tenure.holder.equals(sender);
          sender.metAnother |= sender.toldTaken;
        }
      }
    }

    @Override
    public CompletableFuture<Boolean> update(Change change) {
      return updateAll(List.of(change)).get(0);
    }

    @Override
    public List<CompletableFuture<Boolean>> updateAll(List<Change> changes) {
      changes.stream().filter(change -> change.state() == null).forEach(this::givenUp);
      List<CompletableFuture<Boolean>> answers =
          sendAll(
              changes,
              SimulatedStore.this::describe,
              false,
              (change, late) -> SimulatedStore.this.update(change));
      for (int i = 0; bug == Bug.FAILED_COMPLETIONS_CONFIRMED && i < changes.size(); i++) {
        if (changes.get(i).state() == State.DONE) {
          answers.set(i, answers.get(i).exceptionally(lost -> true));
        }
      }
      return answers;
    }

    /** A batch that frees its keys in order to wait may later run without them. */
    private void givenUp(Change release) {
      Request sender = senders.get(release.key());
      if (sender != null
          && !sender.decided
          && sender.found != null
          && sender.found.owner == release.owner()) {
        sender.found = null;
      }
    }

    private <I, T> List<CompletableFuture<T>> sendAll(
        List<I> items, Function<I, String> name, boolean isClaim, BiFunction<I, Boolean, T> each) {
      List<CompletableFuture<T>> answers = new ArrayList<>(items.size());
      if (!batches || items.size() == 1) {
        for (I item : items) {
          answers.add(
              network.send(
                  instance,
                  () -> name.apply(item),
                  isClaim,
                  late -> completedFuture(each.apply(item, late))));
        }
        return answers;
      }
      CompletableFuture<List<T>> all =
          network.send(
              instance,
              () -> items.stream().map(name).toList().toString(),
              isClaim,
              late -> completedFuture(items.stream().map(item -> each.apply(item, late)).toList()));
      for (int i = 0; i < items.size(); i++) {
        int position = i;
        answers.add(all.thenApply(results -> results.get(position)));
      }
      return answers;
    }

    @Override
    public CompletableFuture<Optional<Entry>> find(String key) {
      return network
          .send(instance, () -> "find " + key, false, late -> data.find(key))
          .thenApply(
              found -> {
                if (found.isEmpty()) {
                  toldFree(key);
                }
                return found;
              });
    }

    private void toldFree(String key) {
      for (Request each : senders.values()) {
        each.toldTaken &= !(each.instance.equals(instance) && each.key.equals(key));
      }
    }

    @Override
    public CompletableFuture<Boolean> remove(String key) {
      return network.send(instance, () -> "remove " + key, false, late -> data.remove(key));
    }

    @Override
    public CompletableFuture<KeyPage> findNotDone(String prefix, @Nullable String cursor) {
      return network.send(instance, () -> "list", false, late -> data.findNotDone(prefix, cursor));
    }

    @Override
    public CompletableFuture<Boolean> overwrite(State from, Change completion) {
      return network.send(
          instance, () -> "overwrite", false, late -> data.overwrite(from, completion));
    }
  }
}
