package dev.idempotent.spring.internal.policy;

import dev.idempotent.OnDuplicate;
import dev.idempotent.spring.internal.key.Expressions;
import dev.idempotent.spring.internal.key.Reading;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;

/**
 * What makes two calls of one method the same.
 *
 * @param key gives a call's key within its namespace
 * @param request gives what a retry must repeat to get a replay; null if the front finds that
 * @param shared whether a result is for any caller
 * @param sent null unless the HTTP request itself must be read
 * @param leftOut the names of what is marked as not counting
 */
public record Sameness(
    Reading.Formula key,
    Reading.@Nullable Formula request,
    boolean shared,
    @Nullable SentRequest sent,
    Set<String> leftOut) {

  /** For a front that finds the key and the request itself. */
  public Sameness(
      Reading.Formula key, Reading.Formula request, boolean shared, @Nullable SentRequest sent) {
    this(key, request, shared, sent, Set.of());
  }

  static Sameness of(Declaration declared, Expressions expressions, ListableBeanFactory beans) {
    boolean replays = declared.operation.comparesRequests();
    if (!replays && (declared.shared || !declared.compare.isEmpty())) {
      LogFactory.getLog(Sameness.class)
          .warn(
              "compare and shared have no effect on "
                  + declared.method
                  + " without onDuplicate = REPLAY.");
    }
    if (!declared.key.isEmpty() && !replays) {
      return new Sameness(expressions.key("key", declared.key), null, false, null, Set.of());
    }
    // @Idempotent keeps a key for minutes, in which a session's cart may be filled anew.
    boolean sessionCounts = declared.type == Policy.Type.IDEMPOTENT && declared.key.isEmpty();
    HandlerArguments arguments = new HandlerArguments(declared.method, sessionCounts, beans);
    boolean byArguments =
        switch (declared.type) {
          case IDEMPOTENT, NO_REPEAT_SUBMIT ->
              declared.key.isEmpty() || (replays && declared.compare.isEmpty());
          default -> false;
        };
    return new Sameness(
        declared.key.isEmpty()
            ? defaultKey(declared, arguments)
            : expressions.key("key", declared.key),
        request(declared, arguments, expressions),
        // Without a replay, a resumable call is open to any caller, as a retry after a failure is.
        replays && (declared.shared || declared.operation.onDuplicate() != OnDuplicate.REPLAY),
        byArguments ? arguments.sent() : null,
        arguments.leftOut());
  }

  private static Reading.Formula defaultKey(Declaration declared, HandlerArguments sent) {
    boolean handler = declared.method.isHandler();
    boolean anyCaller = declared.shared && declared.operation.comparesRequests();
    return switch (declared.type) {
      case IDEMPOTENCY_KEY ->
          (arguments, reading) -> {
            throw new IllegalStateException("The front reads this key from the request's header");
          };
      case SUBMIT_TOKEN ->
          (arguments, reading) ->
              (String) Objects.requireNonNull(reading.context().attribute(Policy.TOKEN_ID));
      // The query and the arguments are what changes within a burst.
      case DEBOUNCE ->
          (arguments, reading) ->
              reading.fingerprint(reading.caller(), handler ? pathOf(reading) : null);
      case IDEMPOTENT, LISTENER, NO_REPEAT_SUBMIT ->
          (arguments, reading) ->
              reading.fingerprint(
                  anyCaller ? null : reading.caller(),
                  sent.requestLine(reading),
                  sent.of(arguments, reading));
    };
  }

  private static Reading.@Nullable Formula request(
      Declaration declared, HandlerArguments sent, Expressions expressions) {
    Reading.Formula chosen =
        declared.compare.isEmpty() ? null : expressions.comparison(declared.compare);
    if (declared.type == Policy.Type.IDEMPOTENCY_KEY) {
      // Handlers may share a name, and a key that was used at one is no retry at another.
      if (chosen != null) {
        return (arguments, reading) ->
            reading.fingerprint(pathOf(reading), chosen.apply(arguments, reading));
      }
      return sent.marksBody()
          ? (arguments, reading) ->
              reading.fingerprint(sent.requestLine(reading), sent.of(arguments, reading))
          : null;
    }
    if (chosen != null) {
      return chosen;
    }
    UnaryOperator<@Nullable Object[]> payloads =
        declared.type == Policy.Type.LISTENER
            ? new Payloads(declared.method)::of
            : UnaryOperator.identity();
    return (arguments, reading) -> reading.fingerprint(sent.of(payloads.apply(arguments), reading));
  }

  private static String pathOf(Reading reading) {
    return Objects.toString(reading.context().requestLine(), "").split("\\?", 2)[0];
  }
}
