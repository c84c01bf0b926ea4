package dev.idempotent.spring.internal.run;

import static java.util.Objects.requireNonNull;

import dev.idempotent.DuplicateRequestException;
import dev.idempotent.internal.guard.Admission;
import dev.idempotent.internal.guard.Answer;
import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.Ending;
import dev.idempotent.internal.guard.JointWrite;
import dev.idempotent.spring.internal.tx.Durability;
import dev.idempotent.spring.internal.tx.Durability.ThrowingWork;
import dev.idempotent.spring.internal.tx.MethodTransaction;
import dev.idempotent.spring.internal.tx.TransactionWatch;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.BiPredicate;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/**
 * Calls that {@link Driver#admitAll} has admitted together, and whose work is one method call. Each
 * is known by its position in that list, and goes through the usual life cycle on its own.
 *
 * <p>A front runs the {@link #open} items, {@link #end}s them, and takes every {@link #answer}. No
 * item is the thread's current call, since the work belongs to all of them.
 */
public final class Batch {
  private static final String ATTRIBUTE = Batch.class.getName();
  private static final ThreadLocal<List<RunningCall>> ON_THREAD = ThreadLocal.withInitial(List::of);

  // An item is in running until it is ended, and in answers once its key is settled.
  private final AtomicReferenceArray<@Nullable RunningCall> running;
  private final AtomicReferenceArray<@Nullable Answer> answers;

  Batch(List<Admission> admissions) {
    running = new AtomicReferenceArray<>(admissions.size());
    answers = new AtomicReferenceArray<>(admissions.size());
    for (int i = 0; i < admissions.size(); i++) {
      if (admissions.get(i) instanceof Claim claim) {
        running.set(i, new RunningCall(claim, Reply.NONE));
      } else {
        answers.set(i, (Answer) admissions.get(i));
      }
    }
  }

  /**
   * Returns, in order, the items that may run and have not been ended. Durable rows remove some.
   */
  public List<Integer> open() {
    return IntStream.range(0, running.length())
        .filter(i -> isOpen(running.get(i)))
        .boxed()
        .toList();
  }

  private static boolean isOpen(@Nullable RunningCall call) {
    return call != null && !call.claim.isDuplicate();
  }

  /**
   * Returns an item's answer: at once if it got no claim, and else after its end. The front takes
   * each once, as {@link Answer} says.
   */
  public @Nullable Answer answer(int position) {
    return answers.get(position);
  }

  /** Calls the method with the open items, if there are any. It ends none of them. */
  public @Nullable Object proceed(GuardedInvocation invocation, Items items) throws Throwable {
    List<Integer> open = open();
    if (open.isEmpty()) {
      return null;
    }
    items.narrow(invocation.arguments(), open);
    invocation.attach(ATTRIBUTE, new Underway(this, items));
    try {
      return within(() -> invocation.proceed(null));
    } finally {
      invocation.attach(ATTRIBUTE, null);
    }
  }

  /** Returns whether a database has committed some of the work of an item that is still open. */
  public boolean sawCommit(int position) {
    RunningCall call = running.get(position);
    return call != null && call.sawCommit();
  }

  /**
   * Ends items in one round trip, from any thread. Those that a durable row has caught end as
   * duplicates, and those that have ended before stay as they are. The future never fails.
   *
   * @param endings gives an open item's ending, or null to leave it for later
   */
  public CompletableFuture<Void> end(IntFunction<@Nullable Ending> endings) {
    List<Supplier<CompletableFuture<?>>> due = new ArrayList<>();
    for (int i = 0; i < running.length(); i++) {
      int position = i;
      RunningCall call = running.get(i);
      Ending ending =
          call == null ? null : call.claim.isDuplicate() ? Ending.NEVER_STARTED : endings.apply(i);
      if (call != null && ending != null) {
        due.add(() -> end(position, call, ending));
      }
    }
    return CompletableFuture.allOf(
        JointWrite.of(() -> due.stream().map(Supplier::get).toArray(CompletableFuture<?>[]::new)));
  }

  private CompletableFuture<?> end(int position, RunningCall call, Ending ending) {
    if (!running.compareAndSet(position, call, null)) {
      return CompletableFuture.completedFuture(null);
    }
    Ending own = ending;
    // From one call that would mean "done before". From a batch it does not say which item was.
    if (ending.failure() instanceof DuplicateRequestException duplicate) {
      call.claim.disown(duplicate);
      own = Ending.threw(new IllegalStateException("The batch has failed", duplicate));
    }
    return Driver.end(call, own).thenAccept(answer -> answers.set(position, answer));
  }

  /** Runs the batch's work on this thread, where a commit without a reply concerns every item. */
  @Nullable Object within(ThrowingWork work) throws Throwable {
    List<RunningCall> before = ON_THREAD.get();
    ON_THREAD.set(
        RunningCall.concat(
            before, open().stream().map(running::get).filter(Objects::nonNull).toList()));
    try {
      return work.run();
    } finally {
      ON_THREAD.set(before);
    }
  }

  /** Adds the items of this thread's batches to its calls. */
  static List<TransactionWatch> watchesOnThread(List<TransactionWatch> ofCalls) {
    List<RunningCall> items = ON_THREAD.get();
    return items.isEmpty()
        ? ofCalls
        : Stream.concat(ofCalls.stream(), items.stream().map(RunningCall::transactions)).toList();
  }

  /**
   * For the advice just inside a method's transaction: goes on to the method, as the batch's work
   * if it has one.
   *
   * @param durability null unless this is the transaction for the rows
   */
  static @Nullable Object proceedIn(
      MethodTransaction transaction,
      @Nullable Supplier<Durability> durability,
      MethodInvocation invocation)
      throws Throwable {
    if (!(((ProxyMethodInvocation) invocation).getUserAttribute(ATTRIBUTE)
        instanceof Underway underway)) {
      return invocation.proceed();
    }
    return underway.batch.runIn(
        transaction,
        durability,
        underway.items::finishedBefore,
        () -> {
          underway.items.narrow(invocation.getArguments(), underway.batch.open());
          return invocation.proceed();
        });
  }

  /**
   * Just inside a transaction: writes the rows, runs the work, and has each item see the commit.
   */
  @Nullable Object runIn(
      MethodTransaction transaction,
      @Nullable Supplier<Durability> durability,
      BiPredicate<Integer, Throwable> finishedBefore,
      ThrowingWork work)
      throws Throwable {
    List<RunningCall> calls = new ArrayList<>();
    Map<Claim, Integer> positions = new LinkedHashMap<>();
    for (int position : open()) {
      RunningCall call = running.get(position);
      if (call != null) {
        calls.add(call);
        positions.put(call.claim, position);
      }
    }
    if (calls.isEmpty()) {
      return null;
    }
    Object result;
    try {
      result =
          durability != null && calls.get(0).claim.call().operation().durable()
              ? durability
                  .get()
                  .recordAll(
                      List.copyOf(positions.keySet()),
                      work,
                      (claim, failure) ->
                          finishedBefore.test(requireNonNull(positions.get(claim)), failure))
              : work.run();
    } catch (Throwable failure) {
      calls.forEach(call -> call.transactions().methodThrew(transaction, failure));
      throw failure;
    }
    calls.forEach(call -> call.transactions().methodEnded(true));
    return result;
  }

  /** What only the front knows about the items of its method. */
  @FunctionalInterface
  public interface Items {
    /**
     * Sets the arguments to hold just the items at these positions of the whole batch. It may be
     * called again, with fewer; the method gets what the last call has set.
     */
    void narrow(@Nullable Object[] arguments, List<Integer> positions);

    /**
     * Returns whether the method had finished this item when it threw. If the transaction commits,
     * only such items keep their durable rows. If there are none, a durable batch is rolled back.
     */
    default boolean finishedBefore(int position, Throwable failure) {
      return false;
    }
  }

  private record Underway(Batch batch, Items items) {}
}
