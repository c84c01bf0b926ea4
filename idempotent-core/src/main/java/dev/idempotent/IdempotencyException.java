package dev.idempotent;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A call was turned away.
 *
 * <p>The guard's own 409s are routine, and so have no stack trace. An annotation's {@code message}
 * replaces the text of {@code duplicate_request} and {@code request_in_progress}; a code that the
 * {@code MessageSource} lacks gives the built-in text.
 *
 * <h2>Over HTTP</h2>
 *
 * <ul>
 *   <li>An {@code @ExceptionHandler} that names this type or a subtype wins, in a controller or any
 *       advice, without {@code @Order}. It sets the status itself. On WebFlux, one in an advice can
 *       take the exception, the {@code HandlerMethod}, the exchange and its parts, the {@code
 *       Principal} and the {@code Model}. If you wrap this exception in another, you must answer
 *       that yourself.
 *   <li>The error page goes to a client whose {@code Accept} puts HTML before JSON, and to every
 *       client of an application without a JSON converter.
 *   <li>The page's {@code message} is this exception's, whatever Boot's {@code include-message}
 *       says, unless your {@code ErrorAttributes} or error controller sets one. It is plain text:
 *       show it with {@code th:text}. On WebFlux, your {@code ErrorAttributes} class and its
 *       methods must not be final.
 * </ul>
 */
public abstract class IdempotencyException extends RuntimeException {

  private static final long serialVersionUID = 1L;

  private final String code;
  private final int status;
  private final @Nullable Duration retryAfter;

  /** For the library's own subclasses. */
  protected IdempotencyException(
      String code,
      int status,
      @Nullable Duration retryAfter,
      String message,
      @Nullable Throwable cause) {
    super(message, cause);
    this.code = code;
    this.status = status;
    this.retryAfter = retryAfter;
  }

  /** Returns the stable name of the reason, such as {@code duplicate_request}. */
  public String getCode() {
    return code;
  }

  /** Returns the HTTP status that stands for the reason. */
  public int getStatus() {
    return status;
  }

  /** Returns when to try again, or null if trying again would not help. */
  public @Nullable Duration getRetryAfter() {
    return retryAfter;
  }
}
