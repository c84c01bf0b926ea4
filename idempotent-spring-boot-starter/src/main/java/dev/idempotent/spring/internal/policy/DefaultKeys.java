package dev.idempotent.spring.internal.policy;

import dev.idempotent.spring.CallContext;
import dev.idempotent.spring.internal.key.Callers;
import dev.idempotent.spring.internal.key.Fingerprint;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** The key of an annotation that gives no expression. */
final class DefaultKeys {
  private DefaultKeys() {}

  static BiFunction<@Nullable Object[], CallContext, String> of(
      Declaration declared, Callers callers) {
    boolean handler = declared.method.isHandler();
    return switch (declared.type) {
      case IDEMPOTENCY_KEY ->
          (arguments, context) -> {
            throw new IllegalStateException("The front reads this key from the request's header");
          };
      case SUBMIT_TOKEN ->
          (arguments, context) ->
              (String) Objects.requireNonNull(context.attribute(Policy.TOKEN_ID));
      // The query and the arguments are what changes within a burst.
      case DEBOUNCE ->
          (arguments, context) ->
              Fingerprint.of(
                  callers.of(context),
                  handler ? Objects.toString(context.requestLine(), "").split("\\?", 2)[0] : null);
      case IDEMPOTENT, LISTENER, NO_REPEAT_SUBMIT -> {
        warnOfUnboundBody(declared.method);
        yield (arguments, context) ->
            Fingerprint.of(callers.of(context), handler ? context.requestLine() : null, arguments);
      }
    };
  }

  private static void warnOfUnboundBody(AnnotatedMethod method) {
    List<Class<?>> parameters = List.of(method.method().getParameterTypes());
    if (parameters.stream().allMatch(Fingerprint::skips)
        && parameters.stream().anyMatch(type -> type.getName().matches(".*(Request|Exchange)"))) {
      LogFactory.getLog(DefaultKeys.class)
          .warn(
              method
                  + " takes only the request itself, whose body is no part of a fingerprint, so one caller's different bodies count as duplicates. Bind the body to a parameter, or give a key.");
    }
  }
}
