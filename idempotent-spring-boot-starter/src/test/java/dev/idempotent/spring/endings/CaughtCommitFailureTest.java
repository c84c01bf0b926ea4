package dev.idempotent.spring.endings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.idempotent.Idempotency;
import dev.idempotent.Idempotent;
import dev.idempotent.IdempotentOperation;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.http.ResponseEntity;
import org.springframework.transaction.support.TransactionTemplate;

/** A transaction below the guarded method fails at its commit, and the method catches that. */
@ExtendWith(NamedCases.class)
class CaughtCommitFailureTest {

  @AutoClose
  private static final ConfigurableApplicationContext app =
      Apps.plain(Orders.class, Ledger.Beans.class).start();

  private final Ledger ledger = app.getBean(Ledger.class);
  private final Orders orders = app.getBean(Orders.class);
  private final String id = Runs.newId();

  /** What the method does once it has caught the exception. */
  enum Reaction {
    RETHROWS,
    THROWS_WITHOUT_THE_CAUSE,
    RETURNS_A_FAILURE
  }

  /** The transaction in which it logs the exception before that. */
  enum Log {
    NONE,
    COMMITS,
    ROLLS_BACK
  }

  /** How the work is guarded. */
  enum Entry {
    METHOD,
    FUTURE,
    CALLABLE,
    BLOCK,
    METHOD_AROUND_A_BLOCK
  }

  static Stream<Arguments> cases() {
    return Combinations.of(
        List.of(Entry.values()), List.of(Log.values()), List.of(Reaction.values()));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void aLostReplyLeavesTheOutcomeUnknown(Entry entry, Log log, Reaction reaction) {
    assertThat(fateAfter(CommitFault.REPLY_LOST, entry, log, reaction)).isEqualTo(Fate.UNKNOWN);
    assertThat(ledger.rows(id)).isOne();
  }

  @ParameterizedTest
  @MethodSource("cases")
  void aRefusalFreesTheKey(Entry entry, Log log, Reaction reaction) {
    assertThat(fateAfter(CommitFault.REFUSED, entry, log, reaction)).isEqualTo(Fate.FREE);
    assertThat(ledger.rows(id)).isOne();
  }

  @ParameterizedTest
  @EnumSource
  void aMethodThatFindsItsRowAfterALostReplyAndSucceedsIsDone(Entry entry) throws Exception {
    Supplier<Object> work =
        () -> {
          Runs.next(id);
          assertThatThrownBy(() -> write(CommitFault.REPLY_LOST))
              .isInstanceOf(RuntimeException.class);
          return ledger.rows(id);
        };

    assertThat(call(entry, work)).isEqualTo(1);

    assertThat(Fate.of(id, () -> call(entry, work))).isEqualTo(Fate.DONE);
  }

  private Fate fateAfter(CommitFault fault, Entry entry, Log log, Reaction reaction) {
    Supplier<Object> work =
        () -> {
          try {
            write(Runs.next(id) == 1 ? fault : null);
            return "placed";
          } catch (RuntimeException failure) {
            log(log);
            return react(reaction, failure);
          }
        };
    Throwable thrown = catchThrowable(() -> call(entry, work));
    assertThat(thrown == null)
        .as("the first call returns; it threw %s", thrown)
        .isEqualTo(reaction == Reaction.RETURNS_A_FAILURE);
    return Fate.of(id, () -> call(entry, work));
  }

  private void write(CommitFault fault) {
    new TransactionTemplate(ledger.blocking)
        .executeWithoutResult(
            transaction -> {
              ledger.write(id);
              ledger.dataSource.failCommit(fault);
            });
  }

  private void log(Log log) {
    if (log == Log.NONE) {
      return;
    }
    new TransactionTemplate(ledger.blocking)
        .executeWithoutResult(
            transaction -> {
              ledger.write("log of " + id);
              if (log == Log.ROLLS_BACK) {
                transaction.setRollbackOnly();
              }
            });
  }

  private static Object react(Reaction reaction, RuntimeException failure) {
    return switch (reaction) {
      case RETHROWS -> throw failure;
      case THROWS_WITHOUT_THE_CAUSE -> throw new IllegalStateException("Not placed");
      case RETURNS_A_FAILURE -> ResponseEntity.internalServerError().build();
    };
  }

  private Object call(Entry entry, Supplier<Object> work) throws Exception {
    IdempotentOperation blocks = app.getBean(Idempotency.class).operation("place");
    return switch (entry) {
      case METHOD -> orders.place(id, work);
      case FUTURE -> orders.placeAsFuture(id, work).get();
      case CALLABLE -> orders.placeAsCallable(id, work).call();
      case BLOCK -> blocks.call(id, work::get);
      // The block's key is new each time, so that only the method's can stop the retry.
      case METHOD_AROUND_A_BLOCK -> orders.place(id, () -> blocks.call(Runs.newId(), work::get));
    };
  }

  static class Orders {

    @Idempotent(key = "#id")
    public Object place(String id, Supplier<Object> work) {
      return work.get();
    }

    @Idempotent(key = "#id")
    public CompletableFuture<Object> placeAsFuture(String id, Supplier<Object> work) {
      return CompletableFuture.completedFuture(work.get());
    }

    @Idempotent(key = "#id")
    public Callable<Object> placeAsCallable(String id, Supplier<Object> work) {
      return work::get;
    }
  }
}
