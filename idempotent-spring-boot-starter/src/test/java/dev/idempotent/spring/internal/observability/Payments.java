package dev.idempotent.spring.internal.observability;

import dev.idempotent.Idempotent;
import java.io.UncheckedIOException;
import java.net.SocketTimeoutException;

/** The guarded bean of this package's tests. */
class Payments {

  static final Runnable SUCCEED = () -> {};
  static final Runnable TIME_OUT =
      () -> {
        throw new UncheckedIOException(new SocketTimeoutException());
      };

  @Idempotent(name = "pay", key = "#id", keepOn = SocketTimeoutException.class)
  public void pay(String id, Runnable work) {
    work.run();
  }

  @Idempotent(name = "shop:refund", key = "#id", lease = "1m", waitFor = "2s")
  public void refund(String id) {}
}
