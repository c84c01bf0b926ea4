package dev.idempotent.spring.endings;

import dev.idempotent.IdempotencyException;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.web.context.request.async.DeferredResult;
import reactor.core.publisher.Mono;

/**
 * The work of one cell. Each run writes a row. The first then ends as the cell says, and a retry
 * succeeds. The futures let the test say when each step happens.
 */
final class Work implements AutoCloseable {

  private static final Map<String, Work> BY_ID = new ConcurrentHashMap<>();

  final String id = Runs.newId();
  final Cell cell;
  final Ledger ledger;

  /** The first run has written its row. */
  final CompletableFuture<Void> written = new CompletableFuture<>();

  /** The first run's callable has started. */
  final CompletableFuture<Void> callableStarted = new CompletableFuture<>();

  /** The first call has left its caller's thread, and any blocking transaction there. */
  final CompletableFuture<Void> handedOver = new CompletableFuture<>();

  /** The first run's later part may end. */
  final CompletableFuture<Void> mayEnd = new CompletableFuture<>();

  /** The first request has left its WebFlux filter, in whatever way. */
  final CompletableFuture<Void> served = new CompletableFuture<>();

  /** The refusals that a void {@code @Async} method could not tell its caller. */
  final Queue<IdempotencyException> uncaught = new ConcurrentLinkedQueue<>();

  Work(Cell cell, Ledger ledger) {
    this.cell = cell;
    this.ledger = ledger;
    BY_ID.put(id, this);
  }

  static Work of(String id) {
    return BY_ID.get(id);
  }

  /** The body of every generated method. */
  static Object run(String id) {
    return of(id).run(TransactionAspectSupport::currentTransactionStatus);
  }

  Object run(Supplier<TransactionExecution> own) {
    int run = Runs.next(id);
    return switch (cell.kind()) {
      case VALUE, VOID, ASYNC_VOID -> {
        write(run, own);
        yield end(run);
      }
      case ASYNC_FUTURE -> {
        write(run, own);
        mayEnd.join();
        yield CompletableFuture.completedFuture(end(run));
      }
      case FUTURE -> {
        write(run, own);
        yield endLater(run);
      }
      case DEFERRED_RESULT -> {
        write(run, own);
        yield deferred(endLater(run));
      }
      case CALLABLE -> callable(run, own);
      case MONO -> publisher(run);
      case FLUX -> publisher(run).flux();
    };
  }

  int runs() {
    return Runs.count(id);
  }

  int rowsOfRun(int run) {
    return ledger.rows(ref(run));
  }

  @Override
  public void close() {
    mayEnd.complete(null);
    BY_ID.remove(id);
  }

  private void write(int run, Supplier<TransactionExecution> own) {
    ledger.write(ref(run));
    if (isTransactional()) {
      ledger.prepare(endingOf(run), own);
    }
    written.complete(null);
  }

  private Receipt end(int run) {
    Ending ending = endingOf(run);
    return ending.returnOrThrow(new Receipt(ending == Ending.CLASSIFIED_AS_FAILED));
  }

  private CompletableFuture<Receipt> endLater(int run) {
    return mayEnd.thenApply(open -> end(run));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Its outcome goes to the holder.
  private static DeferredResult<Receipt> deferred(CompletableFuture<Receipt> later) {
    DeferredResult<Receipt> holder = new DeferredResult<>();
    later.handle(
        (receipt, failure) ->
            failure == null
                ? holder.setResult(receipt)
                : holder.setErrorResult(failure.getCause()));
    return holder;
  }

  /** A transactional method writes in its transaction. Any other leaves all to its callable. */
  private Callable<Receipt> callable(int run, Supplier<TransactionExecution> own) {
    if (isTransactional()) {
      write(run, own);
    }
    return () -> {
      if (!isTransactional()) {
        write(run, own);
      }
      callableStarted.complete(null);
      mayEnd.join();
      return end(run);
    };
  }

  private Mono<Receipt> publisher(int run) {
    return ledger
        .writeReactively(ref(run))
        .then(isTransactional() ? ledger.prepareReactively(endingOf(run), null) : Mono.empty())
        .then(Mono.fromRunnable(() -> written.complete(null)))
        .then(Mono.fromFuture(() -> endLater(run), true));
  }

  private boolean isTransactional() {
    return cell.transaction().declared != null;
  }

  private Ending endingOf(int run) {
    return cell.ending().ofRun(run);
  }

  private String ref(int run) {
    return id + "/" + run;
  }
}
