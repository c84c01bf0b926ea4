package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.CallerTransaction;
import dev.idempotent.internal.guard.Keys;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.internal.guard.Replay;
import dev.idempotent.internal.guard.Wording;
import dev.idempotent.spring.CallContext;
import dev.idempotent.spring.internal.key.Expressions.Condition;
import dev.idempotent.spring.internal.key.Fingerprint;
import dev.idempotent.spring.internal.key.UnusableKeyException;
import java.util.List;
import java.util.Objects;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Makes the {@link Call} for each invocation of one method.
 *
 * @param condition null if every call is guarded
 * @param releaseIf null if only failures release the key
 * @param codec null if results are not replayed
 */
public record MethodCalls(
    GuardKit kit,
    Operation operation,
    KeySource keys,
    @Nullable Condition condition,
    @Nullable Condition releaseIf,
    Replay.@Nullable Codec codec,
    CallerTransaction transaction,
    String message)
    implements CallStyle.CallSource {

  /** Returns the default key: the caller, the arguments and, on a handler, the request line. */
  public static KeySource byFingerprint(AnnotatedMethod method, GuardKit kit) {
    boolean handler = method.isHandler();
    List<Class<?>> parameters = List.of(method.method().getParameterTypes());
    if (parameters.stream().allMatch(Fingerprint::skips)
        && parameters.stream().anyMatch(type -> type.getName().matches(".*(Request|Exchange)"))) {
      LogFactory.getLog(MethodCalls.class)
          .warn(
              method
                  + " takes only the request itself, whose body is no part of a fingerprint, so one caller's different bodies count as duplicates. Bind the body to a parameter, or give a key.");
    }
    return (arguments, context) ->
        Fingerprint.of(
            kit.callers().of(context), handler ? context.requestLine() : null, arguments);
  }

  @Override
  public @Nullable Call call(@Nullable Object[] arguments, CallContext context, String subscriber) {
    return call(arguments, arguments, context, subscriber);
  }

  @Override
  public @Nullable Call call(
      @Nullable Object[] arguments,
      @Nullable Object[] request,
      CallContext context,
      String subscriber) {
    // Only a plain false lifts the guard: a null is doubt.
    if (condition != null && Boolean.FALSE.equals(condition.test(arguments, context, null))) {
      return null;
    }
    Wording wording = kit.wordings().of(context, message);
    String namespace =
        Keys.part(
            subscriber.isEmpty()
                ? operation.name()
                : operation.name() + "@" + Keys.bounded(subscriber));
    try {
      return new Call(
          operation,
          kit.keys().of(context, wording, namespace, keys.key(arguments, context)),
          result -> releases(arguments, context, result),
          codec == null
              ? null
              : new Replay(
                  Objects.toString(kit.callers().of(context), ""), Fingerprint.of(request), codec),
          transaction,
          wording);
    } catch (UnusableKeyException unusable) {
      throw unusable.worded(wording);
    }
  }

  private boolean releases(
      @Nullable Object[] arguments, CallContext context, @Nullable Object result) {
    return kit.failures().failed(arguments, result)
        || (releaseIf != null && Boolean.TRUE.equals(releaseIf.test(arguments, context, result)));
  }

  /** Gives an invocation's key within its namespace. */
  @FunctionalInterface
  public interface KeySource {
    /** Returns the key, or throws if there is none. */
    String key(@Nullable Object[] arguments, CallContext context);
  }
}
