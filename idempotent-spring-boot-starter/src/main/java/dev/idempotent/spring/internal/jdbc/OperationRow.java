package dev.idempotent.spring.internal.jdbc;

import dev.idempotent.internal.guard.Ledger;
import dev.idempotent.store.Entry;
import dev.idempotent.store.State;
import java.time.Duration;

/**
 * A resumable operation, as its row tells of it.
 *
 * @param request a receipt without a result: who asked for what
 * @param receipt what a duplicate is answered from, once it is {@link Stage#ANSWERED}
 * @param failures how many recoveries have failed
 * @param age the time since its first step
 * @param dueAt when it is next recovered or, once finished, swept; by the database's clock
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record OperationRow(
    String key,
    String name,
    Stage stage,
    byte[] request,
    byte[] receipt,
    int failures,
    Duration age,
    long dueAt) {

  /** Returns it as the guard's store would hold it. */
  public Entry entry() {
    return switch (stage) {
      case UNFINISHED -> Ledger.UNFINISHED;
      case FINISHED, ANSWERED -> new Entry(State.DONE, 0, Duration.ZERO, receipt);
      case OTHER_FORMAT -> new Entry(State.UNKNOWN, 0, Duration.ZERO, Table.NO_RECEIPT);
    };
  }

  /** How far an operation has come. The first letters are stored. */
  public enum Stage {
    /** Neither its method nor its recovery has returned. */
    UNFINISHED,
    /** One of them has, but left no answer. A retry makes one from the steps' results. */
    FINISHED,
    /** A retry is a duplicate. */
    ANSWERED,
    /** The row is in a later release's format, so nothing may run. */
    OTHER_FORMAT
  }

  /**
   * A step that has been recorded.
   *
   * @param shape tells whether the result's type has changed since
   * @param result empty once it has been erased
   */
  public record Step(String name, String shape, byte[] result) {}
}
