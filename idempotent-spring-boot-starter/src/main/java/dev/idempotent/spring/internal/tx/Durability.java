package dev.idempotent.spring.internal.tx;

import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.Operation;
import java.util.List;
import java.util.function.BiPredicate;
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

  /**
   * The same for the claims of a batch, of which there is at least one. The method runs unless all
   * of them turn out to be duplicates.
   *
   * @param finishedBefore whether a claim's item was finished when the method threw this
   */
  default @Nullable Object recordAll(
      List<Claim> claims, ThrowingWork method, BiPredicate<Claim, Throwable> finishedBefore)
      throws Throwable {
    return method.run();
  }

  /** The method and the advice inside it. */
  @FunctionalInterface
  interface ThrowingWork {
    @Nullable Object run() throws Throwable;
  }
}
