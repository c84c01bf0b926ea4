package dev.idempotent.spring.internal.policy;

import static dev.idempotent.spring.internal.policy.Checks.refuseIf;

import dev.idempotent.internal.guard.Operation;
import dev.idempotent.spring.internal.tx.MethodTransaction;
import java.util.concurrent.CancellationException;

/** Refuses what would keep a resumable operation from being carried to its end. */
final class ResumableChecks {
  private ResumableChecks() {}

  static void run(Declaration declared, MethodTransaction transaction) {
    Operation operation = declared.operation;
    refuseIf(
        !declared.named,
        "resumable needs a name, since its rows outlive the names of classes; set name");
    refuseIf(
        operation.durable(), "resumable records its steps in the database already; remove durable");
    refuseIf(
        transaction.mayRunInOne(),
        "each step of a resumable method has a transaction of its own, so the method must have none; remove @Transactional, or if it is the class's, give the method propagation NEVER");
    refuseIf(
        declared.kind.isReactive(),
        "steps block, so a resumable method cannot be reactive; make it a blocking method, or use IdempotentCall.keyFor without resumable");
    refuseIf(
        !declared.condition.isEmpty()
            || (declared.type == Policy.Type.IDEMPOTENCY_KEY && !declared.required),
        "steps need a key on every call; remove condition and required = false");
    refuseIf(
        declared.replayErrors,
        "replayErrors would end a resumable operation at its first fault; list the final statuses in replayOn");
    refuseIf(
        operation.keepOn().stream().anyMatch(type -> type != CancellationException.class),
        "keepOn would keep out the retry that finishes a resumable operation; remove it, since a remote step is repeated with the same key");
    refuseIf(
        declared.alwaysReleases(),
        "releaseIf = \"true\" cannot free a key whose steps are on record; remove it");
  }
}
