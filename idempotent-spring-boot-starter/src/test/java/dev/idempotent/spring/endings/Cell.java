package dev.idempotent.spring.endings;

import java.util.ArrayList;
import java.util.List;

/** One case of the matrix: one value from each of its four axes. */
record Cell(Front front, Kind kind, Transaction transaction, Ending ending) {

  static List<Cell> all() {
    List<Cell> cells = new ArrayList<>();
    for (Front front : Front.values()) {
      for (Kind kind : Kind.values()) {
        for (Transaction transaction : Transaction.values()) {
          for (Ending ending : Ending.values()) {
            cells.add(new Cell(front, kind, transaction, ending));
          }
        }
      }
    }
    return cells;
  }

  List<Enum<?>> coordinates() {
    return List.of(front, kind, transaction, ending);
  }

  /** The name and path of the guarded method, which serves all endings. */
  String method() {
    return front + "_" + kind + "_" + transaction;
  }

  boolean callerIsBlocking() {
    return transaction == Transaction.BLOCKING_CALLERS
        || (transaction.callerHasOne() && !kind.isPublisher());
  }

  boolean callerIsReactive() {
    return transaction.callerHasOne() && !callerIsBlocking();
  }

  /** Whether the first attempt's row is in the database at the end, given the key's fate. */
  boolean rowStands(Fate fate) {
    if (!writesInTransaction()) {
      return true;
    }
    return switch (ending) {
      case RETURNS, CLASSIFIED_AS_FAILED, COMMIT_REPLY_LOST, AFTER_COMMIT_THROWS -> true;
      case ROLLBACK_ONLY, COMMIT_REFUSED -> false;
      case THROWS, KEEP_ON -> kind.hasLaterPart() && !callerRunsCallableInTheWritingTransaction();
      // A reactive transaction rolls back when its work is cancelled.
      case CANCELLED -> !kind.isPublisher() || fate == Fate.DONE;
    };
  }

  private boolean writesInTransaction() {
    if (transaction == Transaction.CALLERS) {
      return !kind.isAsync() && !(kind == Kind.CALLABLE && front.isWeb());
    }
    return transaction.declared != null;
  }

  private boolean callerRunsCallableInTheWritingTransaction() {
    return kind == Kind.CALLABLE
        && !front.isWeb()
        && (transaction == Transaction.CALLERS || transaction == Transaction.JOINED);
  }

  @Override
  public String toString() {
    return front + " " + kind + " " + transaction + " " + ending;
  }
}
