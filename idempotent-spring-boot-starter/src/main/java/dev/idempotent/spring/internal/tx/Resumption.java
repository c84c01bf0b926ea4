package dev.idempotent.spring.internal.tx;

import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.Operation;
import java.lang.reflect.Type;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The records behind {@code resumable}. It is a bean where the application has JDBC. */
public interface Resumption {

  /** Readies a method at start-up; an {@link IllegalArgumentException} refuses it. */
  default void prepare(MethodTransaction transaction, Operation operation) {}

  /**
   * Starts an attempt, just before its method runs. If the operation has its answer already, or is
   * another request's, this tells the claim so, and the method must not run.
   */
  Steps begin(Claim claim);

  /** One attempt's steps. See {@code IdempotentCall}. */
  interface Steps {
    /** Returns the key under which the operation is on record, which may be a former one. */
    String key();

    @Nullable Object local(String name, Type type, Callable<?> work) throws Exception;

    @Nullable Object remote(String name, Type type, Callable<?> work) throws Exception;

    @Nullable Object resultOf(String name, Type type);

    /** Called if the method has returned, once its claim has been ended. The future never fails. */
    default CompletableFuture<?> returned() {
      return CompletableFuture.completedFuture(null);
    }
  }
}
