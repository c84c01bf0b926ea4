package dev.idempotent.spring.internal.policy;

import dev.idempotent.Idempotent;
import dev.idempotent.internal.guard.CallerTransaction;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.internal.guard.Replay;
import dev.idempotent.spring.internal.key.Expressions;
import dev.idempotent.spring.internal.tx.MethodTransaction;
import dev.idempotent.spring.web.Debounce;
import dev.idempotent.spring.web.IdempotencyKey;
import dev.idempotent.spring.web.NoRepeatSubmit;
import dev.idempotent.spring.web.SubmitToken;
import java.lang.annotation.Annotation;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One annotation or rule on one method, with the properties applied: all that is known before a
 * call.
 *
 * @param operation the settings that the guard needs
 * @param callersTransaction the transaction around the guard whose fate the work shares
 * @param named whether the user chose the operation's name, and so may share it on purpose
 * @param sameness what makes two calls the same
 * @param keyedByUser whether the key is the user's expression
 * @param condition null if every call is guarded
 * @param releaseIf null if only failures release the key
 * @param codec null unless the method's result is replayed
 * @param message what a duplicate is told, or empty
 * @param answersRequest whether this method decides the status of the current HTTP response
 * @param declaresError whether its {@code @ResponseStatus} is an error that is not to be stored
 * @param required whether a request must have the header
 * @param replayErrors whether an error response is stored too
 * @param window how long a debounced call waits
 * @param replayOn the error statuses that are stored
 * @param coverage which of a handler's requests are guarded
 */
public record Policy(
    AnnotatedMethod method,
    Type type,
    ResultKind kind,
    Operation operation,
    MethodTransaction transaction,
    CallerTransaction callersTransaction,
    boolean named,
    Sameness sameness,
    boolean keyedByUser,
    Expressions.@Nullable Condition condition,
    Expressions.@Nullable Condition releaseIf,
    Replay.@Nullable Codec codec,
    String message,
    boolean answersRequest,
    boolean declaresError,
    boolean required,
    boolean replayErrors,
    Duration window,
    Set<Integer> replayOn,
    Coverage coverage) {

  /** The operation of all submit tokens, since a token is good for one submit to any handler. */
  public static final String TOKEN_OPERATION = "submit-token";

  /** The request attribute in which the front leaves the id of a token that it has checked. */
  public static final String TOKEN_ID = "dev.idempotent.submitTokenId";

  /** {@code releaseIf = "true"}, which says nothing about the result. */
  static final Expressions.Condition ALWAYS = (arguments, reading, result) -> true;

  /** Returns a copy that is also released by what the other policy calls a failure. */
  Policy releasedWith(Policy other) {
    Expressions.Condition own = releaseIf;
    Expressions.Condition theirs = other.releaseIf;
    if (theirs == null || theirs.equals(ALWAYS) || replayErrors) {
      return this;
    }
    Expressions.Condition either =
        (arguments, reading, result) ->
            (own != null && Boolean.TRUE.equals(own.test(arguments, reading, result)))
                || Boolean.TRUE.equals(theirs.test(arguments, reading, result));
    return new Policy(
        method,
        type,
        kind,
        operation,
        transaction,
        callersTransaction,
        named,
        sameness,
        keyedByUser,
        condition,
        either,
        codec,
        message,
        answersRequest,
        declaresError,
        required,
        replayErrors,
        window,
        replayOn,
        coverage);
  }

  /** Which front applies a policy. Where a method has several, the first here is the outermost. */
  public enum Type {
    IDEMPOTENCY_KEY(IdempotencyKey.class),
    SUBMIT_TOKEN(SubmitToken.class),
    NO_REPEAT_SUBMIT(NoRepeatSubmit.class),
    DEBOUNCE(Debounce.class),
    IDEMPOTENT(Idempotent.class),
    /** {@code @Idempotent} on a message listener. */
    LISTENER(Idempotent.class);

    private final Class<? extends Annotation> annotation;

    Type(Class<? extends Annotation> annotation) {
      this.annotation = annotation;
    }

    public Class<? extends Annotation> annotation() {
      return annotation;
    }

    boolean goesOnClasses() {
      return this == IDEMPOTENCY_KEY || this == NO_REPEAT_SUBMIT;
    }
  }
}
