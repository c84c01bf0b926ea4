package dev.idempotent.spring.around;

import org.jspecify.annotations.Nullable;

// The guide's envelope, in the manner of RuoYi's.
record Result<T>(int code, String msg, @Nullable T data) {

  static <T> Result<T> ok(T data) {
    return new Result<>(200, "ok", data);
  }

  static <T> Result<T> fail(int code, String msg) {
    return new Result<>(code, msg, null);
  }

  boolean isSuccess() {
    return code == 200;
  }
}
