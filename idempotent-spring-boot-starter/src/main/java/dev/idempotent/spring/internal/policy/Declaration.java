package dev.idempotent.spring.internal.policy;

import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.spring.web.Debounce;
import dev.idempotent.spring.web.IdempotencyKey;
import dev.idempotent.spring.web.NoRepeatSubmit;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.ResolvableType;
import org.springframework.util.ReflectionUtils;

/**
 * What one annotation says, over the application's defaults. This is the only place where our
 * annotations' attributes are read. A mistake in one is an {@link IllegalArgumentException}.
 */
final class Declaration {
  private static final Duration LONGEST_WINDOW = Duration.ofMinutes(1);

  final AnnotatedMethod method;
  final Policy.Type type;
  final ResultKind kind;
  final Operation operation;
  boolean named;
  String key = "";
  String condition = "";
  String releaseIf = "";
  String message = "";
  String compare = "";
  boolean shared;
  OnDuplicate onDuplicate = OnDuplicate.DEFAULT;
  boolean required;
  boolean replayErrors;
  Duration window = Duration.ZERO;

  private final IdempotentProperties properties;
  private final ConfigurableBeanFactory beans;

  Declaration(
      AnnotatedMethod method,
      Policy.Type type,
      IdempotentProperties properties,
      ConfigurableBeanFactory beans) {
    this.method = method;
    this.type = type;
    this.kind = ResultKind.of(method);
    this.properties = properties;
    this.beans = beans;
    Annotation annotation = method.annotations().get(type.annotation()).synthesize();
    Operation.Builder settings =
        switch (type) {
          case IDEMPOTENT, LISTENER -> read((Idempotent) annotation);
          case IDEMPOTENCY_KEY -> read((IdempotencyKey) annotation);
          case NO_REPEAT_SUBMIT -> read((NoRepeatSubmit) annotation);
          case DEBOUNCE -> read((Debounce) annotation);
          case SUBMIT_TOKEN -> readSubmitToken();
        };
    if (kind.endsLater() && type != Policy.Type.DEBOUNCE) {
      // Cancelling a future does not stop the work behind it.
      settings.keepOn(List.of(CancellationException.class));
    }
    this.operation = properties.withOverrides(settings);
  }

  private Operation.Builder read(Idempotent annotation) {
    key = annotation.key();
    condition = annotation.condition();
    releaseIf = annotation.releaseIf();
    message = annotation.message();
    onDuplicate = annotation.onDuplicate();
    compare = annotation.compare();
    shared = annotation.shared();
    Operation.Builder settings = start(annotation.name());
    if (type == Policy.Type.LISTENER) {
      settings
          .ttl(properties.listener().ttl())
          .lease(properties.listener().lease())
          .onDuplicate(OnDuplicate.SKIP);
    }
    ttl(annotation.ttl(), annotation.timeUnit()).ifPresent(settings::ttl);
    duration("lease", annotation.lease()).ifPresent(settings::lease);
    duration("waitFor", annotation.waitFor()).ifPresent(settings::waitFor);
    return settings
        .onDuplicate(onDuplicate)
        .keepOn(List.of(annotation.keepOn()))
        .duplicateOn(List.of(annotation.duplicateOn()))
        .durable(annotation.durable());
  }

  private Operation.Builder read(IdempotencyKey annotation) {
    releaseIf = annotation.releaseIf();
    compare = annotation.compare();
    required = annotation.required();
    replayErrors = annotation.replayErrors();
    Operation.Builder settings = start(annotation.name()).ttl(properties.http().ttl());
    ttl(annotation.ttl(), annotation.timeUnit()).ifPresent(settings::ttl);
    duration("lease", annotation.lease()).ifPresent(settings::lease);
    duration("waitFor", annotation.waitFor()).ifPresent(settings::waitFor);
    return settings
        // A client that sends a key counts on it when it retries.
        .proceedOnStoreFailure(false)
        .onDuplicate(OnDuplicate.REPLAY)
        .keepOn(List.of(annotation.keepOn()))
        .durable(annotation.durable());
  }

  private Operation.Builder read(NoRepeatSubmit annotation) {
    message = annotation.message();
    Operation.Builder settings = startUnnamed("no-repeat-submit");
    ttl(annotation.ttl(), annotation.timeUnit()).ifPresent(settings::ttl);
    return settings;
  }

  private Operation.Builder read(Debounce annotation) {
    key = annotation.key();
    window = duration("window", annotation.window()).orElse(Duration.ZERO);
    if (window.toMillis() <= 0 || window.compareTo(LONGEST_WINDOW) > 0) {
      throw new IllegalArgumentException(
          "window must be from 1 ms to 1 minute, such as \"300ms\" (a bare number is seconds), but is \""
              + annotation.window()
              + "\"");
    }
    return startUnnamed("debounce").ttl(window);
  }

  private Operation.Builder readSubmitToken() {
    if (properties.operations().containsKey(Policy.TOKEN_OPERATION)) {
      throw new IllegalArgumentException(
          "idempotent.operations.submit-token could let a token be used twice; remove it, and set idempotent.token.ttl");
    }
    named = true;
    return Operation.builder(Policy.TOKEN_OPERATION, properties.token().spentFor());
  }

  private Operation.Builder start(String name) {
    named = !name.isEmpty();
    return properties.defaultsFor(named ? name : method.defaultName());
  }

  /** These annotations have no name to set, so overloads are kept apart by their parameters. */
  private Operation.Builder startUnnamed(String prefix) {
    String name = method.method().getName();
    Method[] namesakes =
        ReflectionUtils.getUniqueDeclaredMethods(
            method.beanClass(), other -> !other.isSynthetic() && other.getName().equals(name));
    return properties.defaultsFor(
        prefix
            + "."
            + (namesakes.length > 1 ? method.toString().replace(" ", "") : method.defaultName()));
  }

  /** Returns the ttl, or empty if it is left to the configuration. */
  private static Optional<Duration> ttl(long amount, TimeUnit unit) {
    if (amount == Idempotent.CONFIGURED_TTL && unit != TimeUnit.SECONDS) {
      throw new IllegalArgumentException("timeUnit has no effect without ttl; set both or neither");
    }
    // Milliseconds saturate where a Duration would overflow, so the range check can name the limit.
    return amount == Idempotent.CONFIGURED_TTL
        ? Optional.empty()
        : Optional.of(Duration.ofMillis(unit.toMillis(amount)));
  }

  /** Reads {@code 300}, {@code 5m}, {@code PT5M} or a placeholder; empty text is no duration. */
  private Optional<Duration> duration(String attribute, String text) {
    String resolved = beans.resolveEmbeddedValue(text);
    if (resolved == null || resolved.isBlank()) {
      return Optional.empty();
    }
    try {
      return Optional.of(DurationStyle.detectAndParse(resolved.strip(), ChronoUnit.SECONDS));
    } catch (IllegalArgumentException bad) {
      throw new IllegalArgumentException(
          attribute + " must be a duration such as \"30s\", but is \"" + resolved + "\"", bad);
    }
  }

  /** Returns the type of the work's result: the {@code T} of a {@code Future<T>}. */
  ResolvableType resultType() {
    return kind.endsLater() ? method.returnType().getGeneric() : method.returnType();
  }

  /** Returns whether the arguments' content is hashed, for the key or for a replay. */
  boolean comparesArguments() {
    return (operation.onDuplicate() == OnDuplicate.REPLAY && compare.isEmpty())
        || (key.isEmpty() && type != Policy.Type.SUBMIT_TOKEN);
  }
}
