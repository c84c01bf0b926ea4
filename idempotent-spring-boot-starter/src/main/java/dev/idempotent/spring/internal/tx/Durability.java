package dev.idempotent.spring.internal.tx;

import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.Operation;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The database row behind {@code durable}. It is a bean where the application has JDBC. */
public interface Durability {
  /** Readies a method at start-up; an {@link IllegalArgumentException} refuses it. */
  default void prepare(MethodTransaction transaction, Operation operation) {}

  /**
   * Runs the method between the writing and the settling of its row, inside its transaction. If the
   * row is there already, this tells the claim so and returns null.
   *
   * @param leftOut whether another guard of the same method has left the work out
   */
  default @Nullable Object record(Claim claim, ThrowingWork method, BooleanSupplier leftOut)
      throws Throwable {
    return method.run();
  }

  /** The method and the advice inside it. */
  @FunctionalInterface
  interface ThrowingWork {
    @Nullable Object run() throws Throwable;
  }
}
