package dev.idempotent.spring.internal.messaging;

import static java.util.Objects.requireNonNull;

import dev.idempotent.IdempotencyException;
import dev.idempotent.internal.guard.Answer;
import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.Causes;
import dev.idempotent.internal.guard.Ending;
import dev.idempotent.internal.guard.Outcome;
import dev.idempotent.spring.internal.policy.BatchMethod;
import dev.idempotent.spring.internal.run.Batch;
import dev.idempotent.spring.internal.run.Calls;
import dev.idempotent.spring.internal.run.Driver;
import dev.idempotent.spring.internal.run.GuardedInvocation;
import dev.idempotent.spring.internal.run.Origin;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes one batch through its listener, with a call for each record, on the consumer's thread.
 *
 * <p>While any record has to wait, none runs and no key is held. That keeps their order, and two
 * consumers whose batches overlap never wait for each other.
 */
final class BatchRun {

  private final Driver driver;
  private final Calls calls;
  private final GuardedInvocation invocation;
  private final BatchMethod method;
  private final Delivery delivery;
  private final BrokerBatch broker;
  private final String subscriber;
  private final Runnable onTwoCommits;
  private final @Nullable Object[] whole;
  private final List<Object> elements = new ArrayList<>();

  /** The positions that need no further attempt. */
  private final BitSet closed = new BitSet();

  /** The positions from here on are left to the next delivery, since the record here has failed. */
  private int end;

  /** What the container is told once the other records are through. */
  private @Nullable Throwable failure;

  private boolean called;

  /** {@code subscriber} replaces that of each message, unless it is empty. */
  BatchRun(
      Driver driver,
      Calls calls,
      GuardedInvocation invocation,
      BatchMethod method,
      Delivery delivery,
      String subscriber,
      Runnable onTwoCommits) {
    this.driver = driver;
    this.calls = calls;
    this.invocation = invocation.withArguments(invocation.arguments().clone()).later();
    this.method = method;
    this.delivery = delivery;
    this.broker = Objects.requireNonNullElse(delivery.batch, BrokerBatch.NO_BROKER);
    this.subscriber = subscriber;
    this.onTwoCommits = onTwoCommits;
    this.whole = invocation.arguments();
    ((Iterable<?>) requireNonNull(whole[method.recordsAt()])).forEach(elements::add);
    this.end = elements.size();
  }

  void run() throws Throwable {
    if (elements.isEmpty()) {
      // A filter has taken them all, and the method may still have to acknowledge.
      invocation.proceed(null);
      return;
    }
    Attempt attempt;
    for (int waits = 0; ; ) {
      attempt = new Attempt();
      attempt.run();
      IdempotencyException reason = attempt.mustWait;
      if (reason != null && !await(attempt.started, waits++)) {
        delivery.postpone(reason);
        if (delivery.direct) {
          // Thrown, it would reach error handlers, which may drop or dead-letter the batch.
          return;
        }
        throw reason;
      }
      if (closed.nextClearBit(0) >= end) {
        break;
      }
    }
    // After a nack the failed record comes again anyway. Throwing would make the container commit
    // all records before it, including the nacked ones.
    if (failure != null
        && !(broker.failsByRecord()
            && attempt.parts.stream().anyMatch(BrokerBatch.Part::isNacked))) {
      throw failure;
    }
    if (!called) {
      broker.allSkipped();
    }
  }

  private boolean await(boolean started, int waits) {
    if (started && delivery.isInTransaction()) {
      // What the method has done must be rolled back first.
      Delivery.pace();
      return false;
    }
    return !delivery.isPostponed() && delivery.await(waits);
  }

  /**
   * Sets each parameter that has an element for each record to what {@code choice} makes of those.
   */
  private void choose(@Nullable Object[] arguments, Function<List<?>, @Nullable Object> choice) {
    arguments[method.recordsAt()] = choice.apply(elements);
    for (int index : method.headersAt()) {
      if (whole[index] instanceof List<?> values && values.size() == elements.size()) {
        arguments[index] = choice.apply(values);
      }
    }
  }

  /** A guarded record. */
  private record Item(int position, Call call, Settlement settlement) {}

  /** One round of claims, and at most one call of the method. */
  private final class Attempt implements Batch.Items {

    final List<BrokerBatch.Part> parts = broker.parts(elements);
    @Nullable IdempotencyException mustWait;
    boolean started;

    private final List<Item> items = new ArrayList<>();
    private final BitSet taken = new BitSet();
    private final List<Integer> unguarded = new ArrayList<>();
    private final List<Integer> skipped = new ArrayList<>();
    private final Map<Integer, RuntimeException> refused = new TreeMap<>();
    private List<Integer> given = List.of();

    void run() throws Throwable {
      for (int position = closed.nextClearBit(0);
          position < end;
          position = closed.nextClearBit(position + 1)) {
        try {
          name(position);
        } catch (RuntimeException noKey) {
          refuse(position, noKey);
        }
      }
      Batch batch =
          driver.admitAll(items.stream().map(item -> item.call.in(item.settlement)).toList());
      try {
        takeAnswers(batch);
        answerLeftOut();
        batch.end(i -> items.get(i).position >= end ? Ending.NEVER_STARTED : null).join();
        unguarded.removeIf(position -> position >= end);
        if (mustWait == null && !(batch.open().isEmpty() && unguarded.isEmpty())) {
          call(batch);
        }
      } finally {
        batch.end(i -> Ending.NEVER_STARTED).join();
        takeAnswers(batch);
      }
      answerLeftOut();
    }

    private void name(int position) {
      BrokerBatch.Part part = parts.get(position);
      @Nullable Object[] one = whole.clone();
      choose(one, values -> values.get(position));
      Call call =
          calls.of(
              invocation.withArguments(one),
              Origin.THREAD.withHeaders(part.headers()),
              subscriber.isEmpty() ? part.subscriber() : subscriber,
              part::isNacked);
      if (call == null) {
        unguarded.add(position);
        return;
      }

      items.add(
          new Item(
              position,
              call,
              new Settlement(call, delivery, part.acknowledged(), onTwoCommits, driver)));
    }

    private void call(Batch batch) throws Throwable {
      started = true;
      boolean guarded = !batch.open().isEmpty();
      Throwable thrown = null;
      try {
        if (guarded) {
          batch.proceed(invocation, this);
        } else {
          narrow(invocation.arguments(), List.of());
          invocation.proceed(null);
        }
      } catch (Throwable any) {
        thrown = any;
      }
      List<Integer> ran = batch.open();
      if (guarded && ran.isEmpty()) {
        // Durable rows have caught them all, so the method was not reached.
        return;
      }
      called = true;
      ran.forEach(i -> items.get(i).settlement.returned(null, batch.sawCommit(i)));
      if (thrown == null) {
        Ending returned = Ending.returned(null);
        batch.end(i -> returned).join();
        given.forEach(closed::set);
      } else {
        failed(batch, ran, thrown);
      }
    }

    private void failed(Batch batch, List<Integer> ran, Throwable thrown) throws Throwable {
      boolean answered = given.stream().map(parts::get).anyMatch(BrokerBatch.Part::isAnswered);
      int named = broker.failedAt(thrown);
      for (int position : given) {
        CompletableFuture<Boolean> acknowledged = parts.get(position).acknowledged();
        if (position < named && acknowledged != null) {
          // The container's error handler commits these.
          acknowledged.complete(true);
        }
      }
      batch
          .end(
              i ->
                  isFinished(items.get(i).position, named)
                      ? Ending.returned(null)
                      : Ending.threw(thrown))
          .join();
      boolean undone =
          ran.stream()
              .anyMatch(
                  i ->
                      items.get(i).position < named
                          && requireNonNull(batch.answer(i)).outcome() == Outcome.RELEASED
                          && !items.get(i).call.isFailure(null));
      if (!undone) {
        given.stream().filter(position -> position < named).forEach(closed::set);
      }
      mustWait =
          answered
              ? null
              : Causes.ofType(thrown, IdempotencyException.class)
                  .filter(refusal -> refusal.getRetryAfter() != null)
                  .findFirst()
                  .orElse(null);
      if (mustWait != null) {
        return;
      }
      if (named < 0 || (undone && delivery.isInTransaction())) {
        throw broker.failureAt(-1, thrown);
      }
      // The container will commit the records before this one. Those that were rolled back are not
      // closed, so they run again first.
      end = named;
      failure = broker.failureAt(named, thrown);
    }

    @Override
    public void narrow(@Nullable Object[] arguments, List<Integer> open) {
      given =
          Stream.concat(open.stream().map(i -> items.get(i).position), unguarded.stream())
              .sorted()
              .toList();
      choose(
          arguments,
          values -> {
            List<Object> chosen = new ArrayList<>(given.size());
            given.forEach(position -> chosen.add(values.get(position)));
            return chosen;
          });
      int at = method.recordsAt();
      arguments[at] =
          broker.argumentOf(requireNonNull(whole[at]), (List<?>) requireNonNull(arguments[at]));
      broker.giving(given, end);
    }

    @Override
    public boolean finishedBefore(int item, Throwable thrown) {
      return isFinished(items.get(item).position, broker.failedAt(thrown));
    }

    private boolean isFinished(int position, int named) {
      BrokerBatch.Part part = parts.get(position);
      return part.isAnswered() ? !part.isNacked() : position < named;
    }

    private void takeAnswers(Batch batch) throws Throwable {
      for (int i = taken.nextClearBit(0); i < items.size(); i = taken.nextClearBit(i + 1)) {
        Answer answer = batch.answer(i);
        if (answer != null) {
          taken.set(i);
          take(items.get(i).position, answer);
        }
      }
    }

    private void take(int position, Answer answer) throws Throwable {
      boolean tells =
          switch (answer.outcome()) {
            case COMPLETED, RELEASED, ABANDONED, UNGUARDED -> false;
            case REQUEST_IN_PROGRESS, STORE_UNAVAILABLE -> mustWait == null;
            default -> true;
          };
      if (!tells || position >= end) {
        answer.report();
        return;
      }
      try {
        answer.get();
        closed.set(position);
        skipped.add(position);
      } catch (IdempotencyException refusal) {
        if (refusal.getRetryAfter() != null) {
          mustWait = refusal;
        } else {
          refuse(position, refusal);
        }
      }
    }

    private void refuse(int position, RuntimeException reason) {
      closed.set(position);
      refused.put(position, reason);
      if (broker.failsByRecord()) {
        end = position;
      }
    }

    /**
     * Done before the method, whose acknowledgement of "all up to here" must not cover a refused
     * message.
     */
    private void answerLeftOut() throws IOException {
      for (Map.Entry<Integer, RuntimeException> each : refused.entrySet()) {
        int position = each.getKey();
        if (position <= end && !broker.setAside(position, each.getValue())) {
          failure = broker.failureAt(position, each.getValue());
        }
      }
      refused.clear();
      for (int position : skipped) {
        broker.acknowledge(position);
      }
      skipped.clear();
    }
  }
}
