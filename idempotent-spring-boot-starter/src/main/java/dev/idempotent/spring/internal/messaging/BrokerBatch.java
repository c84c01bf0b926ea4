package dev.idempotent.spring.internal.messaging;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The broker's side of one batch, as {@link BatchRun} needs it. A position is an index into the
 * list that the unguarded method would have got. The defaults are for a batch that fails or
 * succeeds as a whole.
 */
interface BrokerBatch {

  /** A list that a caller, such as a test, has given the method itself. */
  BrokerBatch NO_BROKER =
      elements -> Collections.nCopies(elements.size(), new Part("", name -> null, null));

  /** Returns the message behind each element. It is asked before each attempt. */
  List<Part> parts(List<?> elements);

  /** Returns the argument that holds just these elements of the whole one. */
  default Object argumentOf(Object whole, List<?> elements) {
    return elements;
  }

  /** Says which positions the method gets, and that those from {@code end} on must come again. */
  default void giving(List<Integer> positions, int end) {}

  /** Returns whether a failure names one record, so that the later ones must not overtake it. */
  default boolean failsByRecord() {
    return false;
  }

  /**
   * Returns the position that the method's exception names, or -1. Those before it are finished.
   */
  default int failedAt(Throwable failure) {
    return -1;
  }

  /**
   * Returns the exception by which the container learns that this position, or with -1 every one,
   * has failed.
   */
  default Throwable failureAt(int position, Throwable failure) {
    return failure;
  }

  /** Acknowledges, in manual mode, a duplicate that the method will not see. */
  default void acknowledge(int position) throws IOException {}

  /** Says that the method was not called, since all were duplicates. */
  default void allSkipped() {}

  /**
   * Keeps a message that needs a person from being acknowledged. Returns false if the batch must
   * fail for it.
   */
  default boolean setAside(int position, RuntimeException reason) throws IOException {
    return false;
  }

  /**
   * The message behind one element.
   *
   * @param subscriber its consumer group or queue
   * @param acknowledged in manual mode, ends when it is acknowledged (true) or rejected (false)
   */
  record Part(
      String subscriber,
      Function<String, @Nullable String> headers,
      @Nullable CompletableFuture<Boolean> acknowledged) {

    boolean isAnswered() {
      return acknowledged != null && acknowledged.isDone();
    }

    boolean isNacked() {
      return acknowledged != null && !acknowledged.getNow(true);
    }
  }
}
