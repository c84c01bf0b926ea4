package dev.idempotent.spring.around;

import org.jspecify.annotations.Nullable;

/** An application's envelope, in the manner of RuoYi's. */
record R<T>(int code, String msg, @Nullable T data) {

  static <T> R<T> ok(T data) {
    return new R<>(200, "ok", data);
  }

  static <T> R<T> fail(int code, String msg) {
    return new R<>(code, msg, null);
  }

  boolean isSuccess() {
    return code == 200;
  }
}
