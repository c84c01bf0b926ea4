package dev.idempotent.spring.internal.jdbc;

import dev.idempotent.Idempotent;
import dev.idempotent.internal.guard.Answer;
import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.Ending;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.spring.internal.policy.Policy;
import dev.idempotent.spring.internal.run.Batch;
import dev.idempotent.spring.internal.run.Calls;
import dev.idempotent.spring.internal.run.Driver;
import dev.idempotent.spring.internal.run.Front;
import dev.idempotent.spring.internal.run.GuardedInvocation;
import dev.idempotent.spring.internal.tx.ThreadTransaction;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;

/** Methods that take a batch, and the least that a front must do to guard them by item. */
class BatchPayments {
  private final JdbcTemplate sql;

  BatchPayments(JdbcTemplate sql) {
    this.sql = sql;
  }

  @Idempotent(name = "batch", key = "#refs", durable = true)
  @Transactional(noRollbackFor = StoppedAt.class)
  public List<String> pay(List<String> refs, Consumer<String> before) {
    return write(refs, before);
  }

  @Idempotent(name = "batch-plain", key = "#refs")
  @Transactional(noRollbackFor = StoppedAt.class)
  public List<String> payPlainly(List<String> refs, Consumer<String> before) {
    return write(refs, before);
  }

  private List<String> write(List<String> refs, Consumer<String> before) {
    for (String ref : refs) {
      before.accept(ref);
      sql.update("INSERT INTO payment VALUES (?)", ref);
    }
    return refs;
  }

  /** Says that the items before this one are finished. */
  static class StoppedAt extends RuntimeException {
    private static final long serialVersionUID = 1L;

    StoppedAt(String ref) {
      super(ref);
    }
  }

  record ByItem(BeanFactory beans) implements BeanPostProcessor {
    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
      return bean instanceof Front front && front.type() == Policy.Type.IDEMPOTENT
          ? new Front(
              front.type(),
              call ->
                  call.arguments()[0] instanceof List<?> refs
                      ? byItem(call, refs)
                      : front.step().invoke(call))
          : bean;
    }

    private Object byItem(GuardedInvocation invocation, List<?> refs) throws Throwable {
      Operation operation = invocation.policy().operation();
      Calls calls = beans.getBean(Calls.class);
      List<Call> each =
          refs.stream()
              .map(
                  ref ->
                      calls.ofBlock(
                          operation,
                          operation.name(),
                          ref.toString(),
                          "",
                          ThreadTransaction.CURRENT))
              .toList();
      Batch batch = beans.getBean(Driver.class).admitAll(each);
      Refs items = new Refs(refs);
      try {
        Object result = batch.proceed(invocation, items);
        batch.end(i -> Ending.returned(null)).join();
        return result;
      } catch (Throwable failure) {
        batch
            .end(
                i ->
                    items.finishedBefore(i, failure)
                        ? Ending.returned(null)
                        : Ending.threw(failure))
            .join();
        throw failure;
      } finally {
        IntStream.range(0, refs.size()).mapToObj(batch::answer).forEach(Answer::report);
      }
    }
  }

  private record Refs(List<?> all) implements Batch.Items {
    @Override
    public void narrow(Object[] arguments, List<Integer> positions) {
      arguments[0] = positions.stream().map(all::get).toList();
    }

    @Override
    public boolean finishedBefore(int position, Throwable failure) {
      return failure instanceof StoppedAt && position < all.indexOf(failure.getMessage());
    }
  }
}
