package dev.idempotent.internal.guard;

import static dev.idempotent.internal.guard.Fact.ALREADY_DONE;
import static dev.idempotent.internal.guard.Fact.CALLER_ROLLED_BACK;
import static dev.idempotent.internal.guard.Fact.COMMITTED;
import static dev.idempotent.internal.guard.Fact.COMMIT_LOST;
import static dev.idempotent.internal.guard.Fact.ERROR_IS_FINAL;
import static dev.idempotent.internal.guard.Fact.FOUND_DONE;
import static dev.idempotent.internal.guard.Fact.FOUND_RUNNING;
import static dev.idempotent.internal.guard.Fact.FOUND_UNKNOWN;
import static dev.idempotent.internal.guard.Fact.IN_DOUBT;
import static dev.idempotent.internal.guard.Fact.JOINED;
import static dev.idempotent.internal.guard.Fact.MAY_HAVE_HAPPENED;
import static dev.idempotent.internal.guard.Fact.RETURNED;
import static dev.idempotent.internal.guard.Fact.RETURNED_FAILURE;
import static dev.idempotent.internal.guard.Fact.ROLLED_BACK;
import static dev.idempotent.internal.guard.Fate.DONE;
import static dev.idempotent.internal.guard.Fate.FREE;
import static dev.idempotent.internal.guard.Fate.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

class FateTest {

  private static final Case PLAIN = new Case(Set.of(), false);
  private static final Case DURABLE = new Case(Set.of(), true);
  private static final List<Case> ALL = everyCase();

  @Test
  void workThatReturnedIsDone() {
    assertThat(fates(RETURNED)).containsOnly(DONE);
  }

  @Test
  void workThatThrewOrReturnedAFailureMayBeRetried() {
    assertThat(fates()).containsOnly(FREE);
    assertThat(fates(RETURNED, RETURNED_FAILURE)).containsOnly(FREE);
  }

  @Test
  void aReturnedFailureMayBeRetriedEvenIfItsTransactionCommitted() {
    assertThat(fates(RETURNED, RETURNED_FAILURE, COMMITTED)).containsOnly(FREE);
  }

  @Test
  void workThatWasRolledBackMayBeRetriedAlthoughItReturned() {
    assertThat(fates(RETURNED, ROLLED_BACK)).containsOnly(FREE);
    assertThat(fates(RETURNED, JOINED, CALLER_ROLLED_BACK)).containsOnly(FREE);
    assertThat(fates(RETURNED, ROLLED_BACK, IN_DOUBT)).containsOnly(FREE);
  }

  @Test
  void anAttemptThatCommitsOrJoinsTheCallerMakesUpForOneThatWasRolledBack() {
    assertThat(fates(ROLLED_BACK, RETURNED, COMMITTED)).containsOnly(DONE);
    assertThat(fates(ROLLED_BACK, RETURNED, JOINED)).containsOnly(DONE);
  }

  @Test
  void anExceptionAfterTheCommitLeavesTheKeyDoneUnlessTheRetryCanAskTheDatabase() {
    assertThat(PLAIN.with(COMMITTED).fate()).isEqualTo(DONE);
    assertThat(PLAIN.with(COMMITTED, MAY_HAVE_HAPPENED).fate()).isEqualTo(DONE);
    assertThat(DURABLE.with(COMMITTED).fate()).isEqualTo(FREE);
  }

  @Test
  void aTransactionInDoubtLeavesTheOutcomeUnknownUnlessTheRetryCanAskTheDatabase() {
    assertThat(PLAIN.with(RETURNED, IN_DOUBT).fate()).isEqualTo(UNKNOWN);
    assertThat(DURABLE.with(RETURNED, IN_DOUBT).fate()).isEqualTo(FREE);
  }

  @Test
  void workThatThrewMayBeRetriedEvenIfItsTransactionIsInDoubt() {
    assertThat(fates(IN_DOUBT)).containsOnly(FREE);
  }

  @Test
  void aFailureAfterALostCommitLeavesTheOutcomeUnknownUnlessTheRetryCanAskTheDatabase() {
    assertThat(PLAIN.with(COMMIT_LOST).fate()).isEqualTo(UNKNOWN);
    assertThat(DURABLE.with(COMMIT_LOST).fate()).isEqualTo(FREE);
  }

  @Test
  void workThatGetsOverALostCommitAndReturnsIsDone() {
    assertThat(fates(COMMIT_LOST, RETURNED)).containsOnly(DONE);
  }

  @Test
  void whatMayHaveHappenedIsUnknownEvenAfterARollback() {
    assertThat(fates(MAY_HAVE_HAPPENED)).containsOnly(UNKNOWN);
    assertThat(fates(MAY_HAVE_HAPPENED, ROLLED_BACK)).containsOnly(UNKNOWN);
  }

  @Test
  void aFinalErrorCompletesTheKeyEvenAfterARollback() {
    assertThat(fates(ERROR_IS_FINAL)).containsOnly(DONE);
    assertThat(fates(ERROR_IS_FINAL, ROLLED_BACK)).containsOnly(DONE);
  }

  @Test
  void anErrorIsNotFinalIfItStandsForAFailureOrItsOutcomeIsUnknown() {
    assertThat(fates(ERROR_IS_FINAL, RETURNED_FAILURE)).containsOnly(FREE);
    assertThat(fates(ERROR_IS_FINAL, MAY_HAVE_HAPPENED)).containsOnly(UNKNOWN);
    assertThat(PLAIN.with(ERROR_IS_FINAL, COMMIT_LOST).fate()).isEqualTo(UNKNOWN);
  }

  /** Each of these holds for every set of facts, even one that no call could come to know. */
  @Nested
  class WhateverElseIsKnown {

    @Test
    void anEarlierCallsRecordDecides() {
      assertAll(ALL.stream().filter(c -> c.has(FOUND_DONE)), c -> c.fate() == DONE);
      assertAll(
          ALL.stream().filter(c -> c.has(FOUND_UNKNOWN) && c.lacks(FOUND_DONE)),
          c -> c.fate() == UNKNOWN);
      assertAll(
          ALL.stream().filter(c -> c.has(FOUND_RUNNING) && c.lacks(FOUND_DONE, FOUND_UNKNOWN)),
          c -> c.fate() == FREE);
    }

    @Test
    void aCommittedSuccessIsDone() {
      assertAll(
          ran(c -> c.has(RETURNED, COMMITTED) && c.lacks(RETURNED_FAILURE)), c -> c.fate() == DONE);
    }

    @Test
    void workThatWasDoneBeforeIsDone() {
      assertAll(ran(c -> c.has(ALREADY_DONE)), c -> c.fate() == DONE);
    }

    @Test
    void whatMayHaveHappenedIsNeverFreed() {
      assertAll(ran(c -> c.has(MAY_HAVE_HAPPENED)), c -> c.fate() != FREE);
    }

    @Test
    void withoutADatabaseToAskALostCommitIsNeverFreed() {
      assertAll(ran(c -> !c.durable && c.has(COMMIT_LOST)), c -> c.fate() != FREE);
    }

    @Test
    void withoutADatabaseToAskOnlyARollbackFreesASuccess() {
      assertAll(
          ran(c -> !c.durable && c.has(RETURNED) && c.lacks(RETURNED_FAILURE) && c.fate() == FREE),
          c -> c.has(ROLLED_BACK) || c.has(CALLER_ROLLED_BACK));
    }

    @Test
    void noKeyIsDoneWithoutAReason() {
      assertAll(
          ran(c -> c.lacks(RETURNED, COMMITTED, ALREADY_DONE, ERROR_IS_FINAL)),
          c -> c.fate() != DONE);
    }

    @Test
    void noOutcomeIsUnknownWithoutADoubt() {
      assertAll(
          ran(c -> c.lacks(MAY_HAVE_HAPPENED, IN_DOUBT, COMMIT_LOST)), c -> c.fate() != UNKNOWN);
    }

    @Test
    void aTransactionNeverLeavesADurableKeyUnknown() {
      assertAll(ran(c -> c.durable && c.lacks(MAY_HAVE_HAPPENED)), c -> c.fate() != UNKNOWN);
    }

    @Test
    void aReturnedFailureIsNeverReplayed() {
      assertAll(ran(c -> c.has(RETURNED_FAILURE) && c.lacks(ALREADY_DONE)), c -> c.fate() != DONE);
    }

    @Test
    void aReturnAloneDoesNotCompleteWorkThatTheCallerRolledBack() {
      assertAll(
          ran(c -> c.has(CALLER_ROLLED_BACK) && c.lacks(COMMITTED, ALREADY_DONE, ERROR_IS_FINAL)),
          c -> c.fate() != DONE);
    }

    @Test
    void newsOfACommitOrOfALostOneNeverFreesAKey() {
      assertAll(
          ran(c -> c.fate() != FREE),
          c -> c.with(COMMITTED).fate() != FREE && c.with(COMMIT_LOST).fate() != FREE);
    }

    /** Returns the wanted cases among those in which no earlier record kept the work out. */
    private Stream<Case> ran(Predicate<Case> wanted) {
      return ALL.stream()
          .filter(c -> c.lacks(FOUND_DONE, FOUND_UNKNOWN, FOUND_RUNNING))
          .filter(wanted);
    }

    private void assertAll(Stream<Case> cases, Predicate<Case> holds) {
      List<Case> checked = cases.toList();
      assertThat(checked).isNotEmpty();
      assertThat(checked.stream().filter(holds.negate()).findFirst()).isEmpty();
    }
  }

  private static List<Fate> fates(Fact... known) {
    return List.of(PLAIN.with(known).fate(), DURABLE.with(known).fate());
  }

  private static List<Case> everyCase() {
    List<Case> cases = new ArrayList<>(List.of(PLAIN, DURABLE));
    for (Fact fact : Fact.values()) {
      cases.addAll(cases.stream().map(without -> without.with(fact)).toList());
    }
    return cases;
  }

  private record Case(Set<Fact> known, boolean durable) {
    Fate fate() {
      return Fate.of(known, durable);
    }

    Case with(Fact... more) {
      Set<Fact> all = EnumSet.noneOf(Fact.class);
      all.addAll(known);
      all.addAll(Arrays.asList(more));
      return new Case(all, durable);
    }

    boolean has(Fact... facts) {
      return known.containsAll(Arrays.asList(facts));
    }

    boolean lacks(Fact... facts) {
      return Arrays.stream(facts).noneMatch(known::contains);
    }
  }
}
