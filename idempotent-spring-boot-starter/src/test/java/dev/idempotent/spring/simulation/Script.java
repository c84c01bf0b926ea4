package dev.idempotent.spring.simulation;

import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.Ending;
import dev.idempotent.internal.guard.Fact;
import dev.idempotent.spring.simulation.Request.Effect;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The ways in which a method without a record ends: what the guard is told, and what is true. */
enum Script {
  RETURNS(Effect.DONE),
  COMMITS(Effect.DONE, Fact.COMMITTED),
  THROWS(Effect.NONE),
  RETURNS_FAILURE(Effect.NONE),
  RETURNS_AND_ROLLS_BACK(Effect.NONE, Fact.ROLLED_BACK),
  THROWS_AFTER_COMMIT(Effect.DONE, Fact.COMMITTED),
  THROWS_KEEP_ON(Effect.MAYBE),
  LOSES_COMMIT(Effect.MAYBE, Fact.IN_DOUBT, Fact.COMMIT_LOST),
  CALLER_COMMITS(Effect.DONE, Fact.JOINED),
  CALLER_ROLLS_BACK(Effect.NONE, Fact.JOINED),
  CALLER_LOSES_COMMIT(Effect.MAYBE, Fact.JOINED);

  static final List<Script> ALL = List.of(values());

  /** The result that stands for a failure. */
  static final String FAILURE = "402";

  final Effect effect;

  @SuppressWarnings("ImmutableEnumChecker") // Never written.
  private final Fact[] facts;

  Script(Effect effect, Fact... facts) {
    this.effect = effect;
    this.facts = facts;
  }

  Ending play(Claim claim, String result) {
    for (Fact fact : facts) {
      claim.learn(fact);
    }
    return switch (this) {
      case THROWS, THROWS_AFTER_COMMIT, LOSES_COMMIT -> Ending.threw(new Failure());
      case THROWS_KEEP_ON -> Ending.threw(new Doubt());
      case RETURNS_FAILURE -> Ending.returned(FAILURE);
      default -> Ending.returned(result);
    };
  }

  /** Returns how the caller's transaction ends, or null if there is none. */
  @Nullable Fact callersEnd() {
    return switch (this) {
      case CALLER_COMMITS -> Fact.COMMITTED;
      case CALLER_ROLLS_BACK -> Fact.CALLER_ROLLED_BACK;
      case CALLER_LOSES_COMMIT -> Fact.IN_DOUBT;
      default -> null;
    };
  }

  /** What the application's own code throws. */
  static class Failure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Failure() {
      super(null, null, false, false);
    }
  }

  /** The same, listed in {@code keepOn}. */
  static final class Doubt extends Failure {
    private static final long serialVersionUID = 1L;
  }
}
