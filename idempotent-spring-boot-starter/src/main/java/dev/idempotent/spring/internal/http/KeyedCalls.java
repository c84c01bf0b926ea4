package dev.idempotent.spring.internal.http;

import dev.idempotent.internal.guard.Answer;
import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.Ending;
import dev.idempotent.internal.guard.ErrorCode;
import dev.idempotent.internal.guard.Fact;
import dev.idempotent.internal.guard.Fate;
import dev.idempotent.internal.guard.Keys;
import dev.idempotent.internal.guard.Replay;
import dev.idempotent.internal.guard.Wording;
import dev.idempotent.spring.internal.key.Callers;
import dev.idempotent.spring.internal.key.Reading;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import dev.idempotent.spring.internal.policy.Policy;
import dev.idempotent.spring.internal.policy.Sameness;
import dev.idempotent.spring.internal.run.Calls;
import dev.idempotent.spring.internal.run.Driver;
import dev.idempotent.spring.internal.run.GuardedInvocation;
import dev.idempotent.spring.internal.run.Origin;
import dev.idempotent.spring.internal.run.Reply;
import dev.idempotent.spring.internal.run.RunningCall;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.web.method.HandlerMethod;

/** What is the same on both web stacks: the call of a request with the header, and its end. */
final class KeyedCalls {
  /**
   * The stored header with a hash of the caller's issuer. It is removed before a replay, except by
   * an instance of the first release.
   */
  private static final String ISSUER = "Idempotent-Issuer";

  private final KeyHeader header;
  private final Calls calls;
  private final Callers callers;

  KeyedCalls(IdempotentProperties properties, Calls calls, Callers callers) {
    this.header = new KeyHeader(properties.http().header());
    this.calls = calls;
    this.callers = callers;
  }

  String headerName() {
    return header.name();
  }

  /** Returns the key in the header's lines, or null to run unguarded; throws if there is none. */
  @Nullable String key(Policy policy, List<String> headerLines, Origin origin) {
    return headerLines.isEmpty() && !policy.required()
        ? null
        : header.parse(headerLines, calls.wording(origin));
  }

  /**
   * Returns the call to admit. The answer to a retry gives a {@link StoredResponse}.
   *
   * @param lateDigest gives this request's {@link StoredResponse#lateDigest()}
   * @param errorStatus tells whether the handler has set a status of 400 or above
   */
  Call call(
      GuardedInvocation invocation,
      Origin origin,
      String key,
      RequestFingerprint request,
      Callable<String> lateDigest,
      Reply errorStatus) {
    Reading.Formula chosen = invocation.policy().sameness().request();
    Reading.Formula sent =
        chosen != null
            ? chosen
            : (arguments, reading) ->
                request.without(invocation.policy().sameness().leftOut()).hash(reading);
    String issuer = callers.issuerOf(origin);
    Sameness sameness =
        new Sameness(
            (arguments, reading) -> Keys.part(Objects.toString(reading.caller(), "")) + ":" + key,
            // An unfinished operation has no stored response that could hold the issuer.
            invocation.policy().operation().resumable()
                ? (arguments, reading) -> sent.apply(arguments, reading) + issuer
                : sent,
            false,
            null);
    Responses codec =
        new Responses(chosen != null ? null : lateDigest, issuer, callers, calls.wording(origin));
    return calls.keyed(invocation, origin, "#header", sameness, codec, errorStatus);
  }

  /**
   * Ends a handler's call, and stores its response. That is null if it was too large or could not
   * be made: the work stands all the same.
   */
  static CompletableFuture<Answer> end(
      Policy policy, RunningCall call, Ending ending, Supplier<@Nullable Object> response) {
    Throwable failure = ending.failure();
    if (failure != null && policy.replayErrors() && call.fateAfter(failure) != Fate.UNKNOWN) {
      errorIsFinal(call, failure);
    }
    return Driver.end(call, ending.storing(response));
  }

  /**
   * Has the key completed although the work failed. Another guard's refusal is exempt: it is about
   * another key, and often asks for the retry.
   */
  static void errorIsFinal(RunningCall call, @Nullable Throwable failure) {
    if (failure == null || !ErrorCode.isRefusal(failure)) {
      call.claim().learn(Fact.ERROR_IS_FINAL);
    }
  }

  /** Returns whether the request's handler has the annotation. */
  static boolean isGuarded(@Nullable Object handler) {
    return handler instanceof HandlerMethod method
        && method.hasMethodAnnotation(Policy.Type.IDEMPOTENCY_KEY.annotation());
  }

  /** Returns the error for a call that has no response of its own to record. */
  static IllegalStateException notServing(Policy policy, String reason) {
    return new IllegalStateException(
        "@IdempotencyKey on " + policy.method() + " cannot guard this call: " + reason);
  }

  private record Responses(
      @Nullable Callable<String> lateDigest, String issuer, Callers callers, Wording wording)
      implements Replay.Codec {
    /** A durable row is written inside the transaction, where there is only the handler's value. */
    @Override
    public byte @Nullable [] encode(@Nullable Object result) throws IOException {
      if (!(result instanceof StoredResponse response)) {
        return null;
      }
      if (!issuer.isEmpty()) {
        response = response.withHeader(ISSUER, issuer);
      }
      return response.toBytes();
    }

    @Override
    public StoredResponse decode(byte[] stored) throws Exception {
      StoredResponse response = StoredResponse.parse(stored);
      List<String> storedFor = response.headers().remove(ISSUER);
      // A response without the header was stored by the first release, or for the issuer that the
      // application is set up for.
      if (storedFor != null
          ? !storedFor.contains(issuer)
          : !issuer.isEmpty() && callers.hasSeenSeveralIssuers()) {
        throw wording.error(ErrorCode.RESULT_UNAVAILABLE, null);
      }
      if (lateDigest != null && !response.lateDigest().equals(lateDigest.call())) {
        throw wording.error(ErrorCode.KEY_REUSED, null);
      }
      return response;
    }
  }
}
