package dev.idempotent.spring.internal.http;

import dev.idempotent.internal.guard.Answer;
import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.CallerTransaction;
import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.ErrorCode;
import dev.idempotent.internal.guard.Keys;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.internal.guard.Replay;
import dev.idempotent.internal.guard.Wording;
import dev.idempotent.spring.CallContext;
import dev.idempotent.spring.internal.key.Expressions.Condition;
import dev.idempotent.spring.internal.run.AnnotatedMethod;
import dev.idempotent.spring.internal.run.GuardKit;
import dev.idempotent.spring.web.IdempotencyKey;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One handler's {@link IdempotencyKey}, parsed: the key of a request, and what its end means. */
public final class KeyedHandler {

  private final AnnotatedMethod method;
  private final boolean required;
  private final boolean replayErrors;
  private final Operation operation;
  private final Condition releaseIf;
  private final CallerScopes scopes;
  private final GuardKit kit;
  private final KeyHeader header;
  private final String namespace;

  KeyedHandler(
      AnnotatedMethod method,
      IdempotencyKey annotation,
      Operation operation,
      Condition releaseIf,
      CallerScopes scopes,
      GuardKit kit) {
    this.method = method;
    this.required = annotation.required();
    this.replayErrors = annotation.replayErrors();
    this.operation = operation;
    this.releaseIf = releaseIf;
    this.scopes = scopes;
    this.kit = kit;
    this.header = new KeyHeader(kit.settings().properties().http().header());
    this.namespace = Keys.part(operation.name() + "#header");
  }

  public AnnotatedMethod method() {
    return method;
  }

  public GuardKit kit() {
    return kit;
  }

  public String headerName() {
    return header.name();
  }

  public boolean replaysErrors() {
    return replayErrors;
  }

  /** Returns the key in the header's lines, or null to run unguarded; throws if there is none. */
  public @Nullable String key(List<String> headerLines, CallContext context) {
    return headerLines.isEmpty() && !required
        ? null
        : header.parse(headerLines, kit.wordings().of(context, ""));
  }

  /**
   * Returns the call to admit. The answer to a retry gives a {@link StoredResponse}.
   *
   * @param request the {@link RequestFingerprint}
   * @param errorStatus whether the handler has set a status of 400 or above
   */
  public Call call(
      String key,
      String request,
      @Nullable Object[] arguments,
      CallContext context,
      BooleanSupplier errorStatus) {
    Wording wording = kit.wordings().of(context, "");
    String caller = scopes.of(kit.callers(), context);
    return new Call(
        operation,
        kit.keys().of(context, wording, namespace, Keys.part(caller) + ":" + key),
        result -> !(result instanceof Kept) && releases(arguments, context, result, errorStatus),
        new Replay(caller, request, Kept.CODEC),
        CallerTransaction.NONE,
        wording);
  }

  private boolean releases(
      @Nullable Object[] arguments,
      CallContext context,
      @Nullable Object result,
      BooleanSupplier errorStatus) {
    boolean failed =
        !replayErrors && (errorStatus.getAsBoolean() || kit.failures().failed(arguments, result));
    return failed || Boolean.TRUE.equals(releaseIf.test(arguments, context, result));
  }

  /**
   * Ends the claim of a handler that gave a value. The response is null if it was too large, or
   * could not be made: the work stands all the same.
   */
  public CompletableFuture<Answer> returned(
      Claim claim, @Nullable Object result, Supplier<@Nullable StoredResponse> response) {
    return claim.isFailure(result) ? claim.release() : claim.returned(new Kept(response.get()));
  }

  /** Ends the claim of a handler that failed. */
  public CompletableFuture<Answer> threw(
      Claim claim, Throwable failure, Supplier<@Nullable StoredResponse> response) {
    // Another guard's refusal is about another key, and often asks for the retry.
    return replayErrors && !ErrorCode.isRefusal(failure) && !claim.leavesOutcomeUnknown(failure)
        ? claim.returned(new Kept(response.get()))
        : claim.threw(failure);
  }

  /** Returns the error for a call that has no response of its own to record. */
  public IllegalStateException notServing(String reason) {
    return new IllegalStateException(
        "@IdempotencyKey on " + method + " cannot guard this call: " + reason);
  }

  /** The guarded call's result. Inside a transaction the guard sees the handler's value instead. */
  private record Kept(@Nullable StoredResponse response) {

    static final Replay.Codec CODEC =
        new Replay.Codec() {
          @Override
          public byte @Nullable [] encode(@Nullable Object result) throws IOException {
            StoredResponse response = result instanceof Kept kept ? kept.response() : null;
            return response == null ? null : response.toBytes();
          }

          @Override
          public StoredResponse decode(byte[] stored) throws IOException {
            return StoredResponse.parse(stored);
          }
        };
  }
}
