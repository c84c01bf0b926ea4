package dev.idempotent.internal.guard;

import dev.idempotent.DuplicateRequestException;
import dev.idempotent.IdempotencyException;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Every reason for which a call is turned away, with its status and built-in texts. */
public enum ErrorCode {
  DUPLICATE_REQUEST(409, "This request has already been processed.", "该请求已处理，请勿重复提交。"),
  REQUEST_IN_PROGRESS(
      409, "This request is still being processed. Try again shortly.", "该请求正在处理中，请稍后再试。"),
  OUTCOME_UNKNOWN(
      409,
      "It is not known whether this request succeeded. It must be checked before it can run again.",
      "该请求的处理结果未知，核实后才能重试。"),
  RESULT_UNAVAILABLE(
      409,
      "This request has already been processed, but its result was not kept.",
      "该请求已处理，但未能保存其结果。"),
  SUPERSEDED(409, "A later request has replaced this one.", "该请求已被后续请求取代。"),
  KEY_MISSING(400, "The request lacks a value that identifies it.", "请求缺少幂等键。"),
  KEY_INVALID(400, "The value that identifies the request is not valid.", "请求的幂等键无效。"),
  TOKEN_MISSING(400, "The request lacks a submit token.", "请求缺少提交令牌。"),
  TOKEN_INVALID(
      400,
      "The submit token is unknown or has expired. Reload and try again.",
      "提交令牌无效或已过期，请刷新后重试。"),
  KEY_REUSED(422, "This key has already been used for a different request.", "该幂等键已用于另一个请求。"),
  STORE_UNAVAILABLE(
      503,
      "The request was not processed, because it could not be checked for duplicates. Try again shortly.",
      "暂时无法校验重复请求，本次请求未处理，请稍后再试。");

  private static final Duration RETRY_AFTER = Duration.ofSeconds(1);

  private final String code = name().toLowerCase(Locale.ROOT);
  private final int status;
  private final String english;
  private final String chinese;

  ErrorCode(int status, String english, String chinese) {
    this.status = status;
    this.english = english;
    this.chinese = chinese;
  }

  /** Returns the name that clients see. */
  public String code() {
    return code;
  }

  /** Returns the HTTP status. */
  public int status() {
    return status;
  }

  /** Returns the built-in text: Chinese for a Chinese locale, else English. */
  public String text(Locale locale) {
    return locale.getLanguage().equals("zh") ? chinese : english;
  }

  /** Returns whether a guard made this exception, and not the application. */
  public static boolean isRefusal(Throwable failure) {
    return failure instanceof Duplicate || failure instanceof Refusal;
  }

  IdempotencyException exception(String message, @Nullable Throwable cause) {
    Duration retryAfter =
        this == REQUEST_IN_PROGRESS || this == STORE_UNAVAILABLE ? RETRY_AFTER : null;
    return status == 409
        ? new Duplicate(code, retryAfter, message, cause)
        : new Refusal(code, status, retryAfter, message, cause);
  }

  private static final class Duplicate extends DuplicateRequestException {
    private static final long serialVersionUID = 1L;

    Duplicate(
        String code, @Nullable Duration retryAfter, String message, @Nullable Throwable cause) {
      super(code, retryAfter, message, cause);
    }

    /** Duplicates are routine and come in storms; a trace would cost more than the rest of one. */
    @Override
    public synchronized Throwable fillInStackTrace() {
      return this;
    }
  }

  private static final class Refusal extends IdempotencyException {
    private static final long serialVersionUID = 1L;

    Refusal(
        String code,
        int status,
        @Nullable Duration retryAfter,
        String message,
        @Nullable Throwable cause) {
      super(code, status, retryAfter, message, cause);
    }
  }
}
