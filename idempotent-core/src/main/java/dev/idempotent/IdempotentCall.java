package dev.idempotent;

import dev.idempotent.IdempotentOperation.Action;
import dev.idempotent.IdempotentOperation.Block;
import dev.idempotent.internal.thread.OnThread;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The guarded call that is running. It gives keys for other services, and runs the steps of a
 * {@link Idempotent#resumable() resumable} operation.
 *
 * <p>A handle may be passed to other threads. Once its call has ended, all its methods but {@link
 * #key} throw an {@link IllegalStateException}. In reactive code it is also in Reactor's context,
 * under this class.
 *
 * <p>Steps are known by name, and each name runs once in an attempt. A step that throws records
 * nothing and may be tried again, so a refusal such as a declined card should be its result. Every
 * attempt, the first too, gets a result as it was read back from its stored form.
 *
 * <h2>When an operation is finished</h2>
 *
 * <p>It is on record from its first step's commit, or from just before its first remote work. A
 * return finishes it, with two exceptions: a return before the first step, and a returned failure,
 * such as a 503, after a step threw or before all recorded steps were reached. So let unexpected
 * exceptions out, and answer a final refusal by returning, or with a status that is in {@code
 * replayOn}. If a remote step is optional, catch its exception inside the step.
 *
 * <p>A holder that wakes after its lease may repeat a step's work beside the next holder. Only one
 * of them commits, and both go on with that result. If the other has taken another way, the woken
 * one gets {@code request_in_progress}. In a finished operation, a method that leaves out a
 * recorded step and starts a new one gets {@code result_unavailable}.
 *
 * <h2>Changing a result's type</h2>
 *
 * <p>A recorded result is read if the new type is written to the same JSON, as with a new
 * {@code @JsonInclude(NON_NULL)} field. Otherwise the retry gets {@code result_unavailable}, the
 * log names the step, and nothing runs. In a native image, register result types with
 * {@code @RegisterReflectionForBinding}.
 */
public interface IdempotentCall {

  /**
   * Returns the innermost guarded call on this thread.
   *
   * @throws IllegalStateException if there is none
   */
  static IdempotentCall current() {
    return find()
        .orElseThrow(
            () ->
                new IllegalStateException(
                    "No guarded call runs on this thread. Call the annotated method through its bean, with its guard enabled; on another thread, use the handle that the method got."));
  }

  /** Returns the innermost guarded call on this thread, if there is one. */
  static Optional<IdempotentCall> find() {
    List<?> calls = OnThread.CALLS.get();
    return calls.isEmpty()
        ? Optional.empty()
        : Optional.of((IdempotentCall) calls.get(calls.size() - 1));
  }

  /** Returns the whole key, as logs and the endpoint show it. */
  String key();

  /**
   * Returns a key to give another service, in the form of a UUID. It follows from the {@link #key}
   * and the label alone, so it is the same on every attempt, instance and release.
   *
   * <p>The whole key holds the prefix, tenant and operation, and under {@code @IdempotencyKey} the
   * caller, so two merchants who both send {@code order-1} get different UUIDs. A key that is used
   * again after it has expired gives the same UUID. So call this under a key that names one
   * payment, and not under {@code @NoRepeatSubmit} or a default key.
   */
  String keyFor(String label);

  /**
   * Runs the work in a transaction of its own, in which its result is recorded. A later attempt
   * gets that result and does not run the work. Any exception rolls the transaction back.
   *
   * @throws E unchanged from the work
   */
  default <T extends @Nullable Object, E extends Exception> T step(
      String name, Class<T> type, Block<T, E> work) throws E {
    return step(name, (Type) type, work);
  }

  /** The same for a generic type, such as that of a {@code ParameterizedTypeReference}. */
  <T extends @Nullable Object, E extends Exception> T step(String name, Type type, Block<T, E> work)
      throws E;

  /** The same for work without a result. */
  @SuppressWarnings("NullAway") // The null stands for no result.
  default <E extends Exception> void step(String name, Action<E> work) throws E {
    step(
        name,
        (Type) Void.class,
        () -> {
          work.run();
          return null;
        });
  }

  /**
   * Gives the work {@code keyFor(name)}, runs it outside any transaction, and records its result.
   * If an attempt is cut before that, the next runs the work again with the same key.
   *
   * @throws E unchanged from the work
   */
  default <T extends @Nullable Object, E extends Exception> T remoteStep(
      String name, Class<T> type, RemoteBlock<T, E> work) throws E {
    return remoteStep(name, (Type) type, work);
  }

  /** The same for a generic type. */
  <T extends @Nullable Object, E extends Exception> T remoteStep(
      String name, Type type, RemoteBlock<T, E> work) throws E;

  /** The same for work without a result. */
  @SuppressWarnings("NullAway") // The null stands for no result.
  default <E extends Exception> void remoteStep(String name, RemoteAction<E> work) throws E {
    remoteStep(
        name,
        (Type) Void.class,
        key -> {
          work.run(key);
          return null;
        });
  }

  /** Returns a finished step's result; empty if the step has not finished, or gave null. */
  default <T> Optional<T> resultOf(String name, Class<T> type) {
    return resultOf(name, (Type) type);
  }

  /** The same for a generic type. */
  <T> Optional<T> resultOf(String name, Type type);

  /** Work at another service, with a result. */
  @FunctionalInterface
  interface RemoteBlock<T extends @Nullable Object, E extends Exception> {
    /** Does the work, which the service must do only once for this key. */
    T run(String key) throws E;
  }

  /** Work at another service, without a result. */
  @FunctionalInterface
  interface RemoteAction<E extends Exception> {
    /** Does the work, which the service must do only once for this key. */
    void run(String key) throws E;
  }
}
