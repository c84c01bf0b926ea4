package dev.idempotent.spring.endings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.idempotent.Idempotency;
import dev.idempotent.IdempotentOperation;
import java.lang.reflect.Method;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.reactivestreams.Publisher;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.function.ThrowingSupplier;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Calls a bean's method, or gives a block to the {@code Idempotency} bean. */
final class MethodCaller implements Caller {

  private final Work work;
  private final Cell cell;
  private final Object bean;

  /** Takes the generated bean of the cell's front, or {@code Idempotency} for a block. */
  MethodCaller(Work work, Object bean) {
    this.work = work;
    this.cell = work.cell;
    this.bean = bean;
  }

  @Override
  public void callFirst() throws Exception {
    if (cell.kind() == Kind.CALLABLE) {
      // This thread runs it, inside the caller's transaction.
      work.mayEnd.complete(null);
    }
    AtomicReference<CompletableFuture<?>> call = new AtomicReference<>();
    Throwable thrown =
        catchThrowable(() -> CallersTransaction.aroundBlocking(work, () -> call.set(start(true))));
    CompletableFuture<?> end =
        call.get() == null ? CompletableFuture.failedFuture(thrown) : call.get();
    assertThat(work.written).as("the first run's write; %s", end).succeedsWithin(Patience.LIMIT);
    if (cell.ending() == Ending.CANCELLED) {
      assertThat(end.cancel(true)).as("cancelled before its end").isTrue();
    }
    work.mayEnd.complete(null);
    Caller.awaitEnd(end);
  }

  @Override
  public String retry() {
    return Fate.answerTo(() -> start(false).get(Patience.LIMIT.toSeconds(), TimeUnit.SECONDS));
  }

  /** Makes the call, and returns a future that stands for its result and can cancel it. */
  private CompletableFuture<?> start(boolean first) {
    Object result = cell.front() == Front.BLOCK ? runBlock() : invokeMethod();
    if (result instanceof Publisher<?> publisher) {
      Mono<Void> all = Flux.from(publisher).then();
      return (first ? CallersTransaction.aroundReactive(work, all) : all).toFuture();
    }
    if (result instanceof Callable<?> callable) {
      return CompletableFuture.completedFuture(ThrowingSupplier.of(callable::call).get());
    }
    // A DeferredResult needs no waiting for: whoever lets the work end also sets it.
    return result instanceof CompletableFuture<?> future
        ? future
        : CompletableFuture.completedFuture(result);
  }

  private Object invokeMethod() {
    Method method = ReflectionUtils.findMethod(bean.getClass(), cell.method(), String.class);
    return ReflectionUtils.invokeMethod(method, bean, work.id);
  }

  private Object runBlock() {
    IdempotentOperation operation =
        ((Idempotency) bean).operation(cell.method()).keepOn(ProviderTimeout.class);
    return cell.kind() == Kind.VOID
        ? operation.runOnce(work.id, this::block)
        : operation.call(work.id, this::block);
  }

  private Object block() {
    Propagation declared = cell.transaction().declared;
    if (declared == null) {
      return work.run(() -> null);
    }
    TransactionTemplate template = new TransactionTemplate(work.ledger.blocking);
    template.setPropagationBehavior(declared.value());
    return template.execute(transaction -> work.run(() -> transaction));
  }
}
