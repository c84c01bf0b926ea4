package dev.idempotent.spring.endings;

import org.springframework.transaction.reactive.TransactionalOperator;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.publisher.Mono;

/** Makes a cell's first call inside the transaction that its caller has, if any. */
final class CallersTransaction {

  private CallersTransaction() {}

  static void aroundBlocking(Work work, Runnable call) {
    if (!work.cell.callerIsBlocking()) {
      call.run();
      return;
    }
    new TransactionTemplate(work.ledger.blocking)
        .executeWithoutResult(
            transaction -> {
              call.run();
              work.ledger.prepare(endingOfCaller(work.cell), () -> transaction);
            });
  }

  static Mono<Void> aroundReactive(Work work, Mono<Void> call) {
    if (!work.cell.callerIsReactive()) {
      return call;
    }
    return TransactionalOperator.create(work.ledger.reactive)
        .execute(
            transaction ->
                call.then(work.ledger.prepareReactively(endingOfCaller(work.cell), transaction)))
        .then();
  }

  private static Ending endingOfCaller(Cell cell) {
    return switch (cell.transaction()) {
      case REQUIRES_NEW -> Ending.ROLLBACK_ONLY;
      // The method has prepared the ending.
      case JOINED -> Ending.RETURNS;
      default -> cell.ending();
    };
  }
}
