package dev.idempotent.spring.internal.run;

import static org.springframework.beans.factory.BeanFactoryUtils.beanNamesForTypeIncludingAncestors;

import dev.idempotent.spring.ResultClassifier;
import dev.idempotent.spring.internal.policy.Policies;
import dev.idempotent.spring.internal.policy.Policy;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.core.ResolvableType;
import org.springframework.http.HttpEntity;

/**
 * Warns once if guarded methods answer in an envelope that nothing classifies, since a failure in
 * it then counts as done. Start-up looks at return types. {@link ReturnedFailures} shows it the
 * results, for methods that only declare {@code Object} or {@code Map}.
 */
public final class EnvelopeCheck implements ApplicationListener<ContextRefreshedEvent> {

  private final ApplicationContext context;
  private final AtomicBoolean watching;

  EnvelopeCheck(ApplicationContext context) {
    this.context = context;
    this.watching =
        new AtomicBoolean(
            beanNamesForTypeIncludingAncestors(context, ResultClassifier.class).length == 0);
  }

  @Override
  public void onApplicationEvent(ContextRefreshedEvent event) {
    if (!watching.get()) {
      return;
    }
    List<String> methods =
        context.getBeanProvider(Policies.class).stream()
            .flatMap(Policies::all)
            .filter(policy -> isUnclassified(policy) && EnvelopeShape.fitsType(bodyType(policy)))
            .map(policy -> policy.method().toString())
            .distinct()
            .sorted()
            .toList();
    if (!methods.isEmpty()) {
      int others = methods.size() - 1;
      warn(methods.get(0) + (others == 0 ? "" : " and " + others + " more"));
    }
  }

  void returned(Policy policy, @Nullable Object result) {
    if (watching.get() && isUnclassified(policy)) {
      Object body =
          Libraries.WEB && result instanceof HttpEntity<?> entity ? entity.getBody() : result;
      if (EnvelopeShape.fitsValue(body instanceof Optional<?> some ? some.orElse(null) : body)) {
        warn(policy.method().toString());
      }
    }
  }

  private static boolean isUnclassified(Policy policy) {
    // With replayErrors a failure is meant to be kept, and a debounced call keeps no key.
    return policy.releaseIf() == null
        && !policy.replayErrors()
        && policy.type() != Policy.Type.DEBOUNCE;
  }

  private static Class<?> bodyType(Policy policy) {
    ResolvableType type = policy.kind().resultOf(policy.method());
    boolean isEntity = Libraries.WEB && HttpEntity.class.isAssignableFrom(type.toClass());
    return (isEntity ? type.getGeneric() : type).toClass();
  }

  private void warn(String methods) {
    if (watching.getAndSet(false)) {
      LogFactory.getLog(EnvelopeCheck.class)
          .warn(
              "The result of "
                  + methods
                  + " looks like an envelope that can hold a failure. Nothing says which, so a"
                  + " failed call counts as done and its retry does not run. Declare a"
                  + " dev.idempotent.spring.ResultEnvelope bean, or set releaseIf"
                  + " (to \"false\" if every result is final).");
    }
  }
}
