package dev.idempotent.spring.internal.run;

import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;
import java.util.function.Predicate;

/** An HTTP response on either web stack, from the start of a handler until its caller has left. */
final class HttpReply implements Reply {
  private final Predicate<Throwable> isHangUp;
  private boolean statusIsNotTheWorks;
  private IntSupplier status;
  private BooleanSupplier committed;

  HttpReply(IntSupplier status, BooleanSupplier committed, Predicate<Throwable> isHangUp) {
    this.status = status;
    this.committed = committed;
    this.isHangUp = isHangUp;
    this.statusIsNotTheWorks = status.getAsInt() >= 400;
  }

  @Override
  public synchronized boolean reportsFailure() {
    return !statusIsNotTheWorks && status.getAsInt() >= 400;
  }

  /** A server that cannot read the request throws the same, but also sets an error status. */
  @Override
  public synchronized boolean brokeOff(Throwable failure) {
    return isHangUp.test(failure) && committed.getAsBoolean() && status.getAsInt() < 400;
  }

  /** Says that the request was answered without the work's result, as after an exception. */
  synchronized void answeredOtherwise() {
    statusIsNotTheWorks = true;
    callerLeft();
  }

  /** Lets go of the response, which gets the time-out's 503 next and is then recycled. */
  @Override
  public synchronized void callerLeft() {
    int last = status.getAsInt();
    status = () -> last;
    committed = () -> true;
  }
}
