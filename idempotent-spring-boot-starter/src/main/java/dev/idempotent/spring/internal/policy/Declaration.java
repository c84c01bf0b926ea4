package dev.idempotent.spring.internal.policy;

import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.spring.web.Debounce;
import dev.idempotent.spring.web.IdempotencyKey;
import dev.idempotent.spring.web.NoRepeatSubmit;
import dev.idempotent.spring.web.SubmitToken;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.util.ReflectionUtils;

/**
 * What one annotation or rule says, over the application's defaults and under its operation's
 * settings. This is the only place where our annotations' attributes are read. A mistake in one is
 * an {@link IllegalArgumentException}.
 */
final class Declaration {
  private static final Duration LONGEST_WINDOW = Duration.ofMinutes(1);
  private static final Duration FORM_WAIT = Duration.ofSeconds(30);

  final AnnotatedMethod method;
  final Policy.Type type;
  final ResultKind kind;
  final Coverage coverage;
  final OperationSettings overrides;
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
  Set<Integer> replayOn = Set.of();

  private Optional<Duration> waitFor = Optional.empty();
  private final IdempotentProperties properties;
  private final ConfigurableBeanFactory beans;

  Declaration(
      AnnotatedMethod method,
      Policy.Type type,
      Coverage coverage,
      Function<String, OperationSettings> overridesByName,
      IdempotentProperties properties,
      ConfigurableBeanFactory beans) {
    this.method = method;
    this.type = type;
    this.coverage = coverage;
    ResultKind returned = ResultKind.of(method, type);
    this.properties = properties;
    this.beans = beans;
    IdempotentProperties.Rule rule = coverage.rule();
    Operation.Builder settings = rule != null ? read(rule) : readAnnotation();
    if (returned.endsLater() && type != Policy.Type.DEBOUNCE) {
      // Cancelling a future does not stop the work behind it.
      settings.keepOn(List.of(CancellationException.class));
    }
    this.overrides = overridesByName.apply(settings.name());
    this.operation = override(settings);
    this.kind = returned.under(method, type, operation);
  }

  private Operation.Builder readAnnotation() {
    MergedAnnotations annotations =
        coverage.isEveryCall() ? method.annotations() : method.classAnnotations();
    Annotation annotation = annotations.get(type.annotation()).synthesize();
    return switch (type) {
      case IDEMPOTENT, LISTENER -> read((Idempotent) annotation);
      case IDEMPOTENCY_KEY -> read((IdempotencyKey) annotation);
      case NO_REPEAT_SUBMIT -> read((NoRepeatSubmit) annotation);
      case DEBOUNCE -> read((Debounce) annotation);
      case SUBMIT_TOKEN -> read((SubmitToken) annotation);
    };
  }

  private Operation override(Operation.Builder settings) {
    message = overrides.message().orElse(message);
    shared = overrides.shared().orElse(shared);
    required = overrides.get(Setting.REQUIRED, Boolean.class).orElse(required);
    replayErrors = overrides.get(Setting.REPLAY_ERRORS, Boolean.class).orElse(replayErrors);
    overrides
        .get(Setting.REPLAY_ON, List.class)
        .ifPresent(statuses -> replayOn = errorStatuses((List<?>) statuses));
    overrides
        .get(Setting.ON_DUPLICATE, OnDuplicate.class)
        .filter(choice -> choice != OnDuplicate.DEFAULT)
        .ifPresent(
            choice -> {
              onDuplicate = choice;
              settings.onDuplicate(choice);
            });
    waitFor.filter(own -> !overrides.replacesWait()).ifPresent(settings::waitFor);
    if (type != Policy.Type.DEBOUNCE) {
      return overrides.over(settings);
    }
    overrides
        .get(Setting.WINDOW, Duration.class)
        .or(() -> overrides.get(Setting.TTL, Duration.class))
        .ifPresent(given -> window = checkedWindow(given, given.toString()));
    return overrides.only(Set.of(Setting.ON_STORE_FAILURE)).over(settings.ttl(window));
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
      Duration ttl = properties.listener().ttl();
      // In the first release these were plain methods, whose keys must not get shorter.
      boolean keepsPlainTtl =
          !ListenerMethod.of(method).kafkaOrRabbit() && properties.ttl().compareTo(ttl) > 0;
      settings
          .ttl(keepsPlainTtl ? properties.ttl() : ttl)
          .lease(properties.listener().lease())
          .onDuplicate(OnDuplicate.SKIP);
    }
    ttl(annotation.ttl(), annotation.timeUnit()).ifPresent(settings::ttl);
    duration("lease", annotation.lease()).ifPresent(settings::lease);
    waitFor = duration("waitFor", annotation.waitFor());
    return settings
        .onDuplicate(onDuplicate)
        .keepOn(List.of(annotation.keepOn()))
        .duplicateOn(List.of(annotation.duplicateOn()))
        .durable(annotation.durable())
        .resumable(annotation.resumable());
  }

  private Operation.Builder read(IdempotencyKey annotation) {
    releaseIf = annotation.releaseIf();
    compare = annotation.compare();
    required = annotation.required();
    replayErrors = annotation.replayErrors();
    replayOn = errorStatuses(IntStream.of(annotation.replayOn()).boxed().toList());
    Operation.Builder settings = startKeyed(annotation.name());
    ttl(annotation.ttl(), annotation.timeUnit()).ifPresent(settings::ttl);
    duration("lease", annotation.lease()).ifPresent(settings::lease);
    waitFor = duration("waitFor", annotation.waitFor());
    return settings
        .keepOn(List.of(annotation.keepOn()))
        .durable(annotation.durable())
        .resumable(annotation.resumable());
  }

  private Operation.Builder read(IdempotentProperties.Rule rule) {
    releaseIf = rule.releaseIf();
    compare = rule.compare();
    required = rule.required();
    replayErrors = rule.replayErrors();
    replayOn = errorStatuses(rule.replayOn());
    Operation.Builder settings = startKeyed(rule.name());
    Optional.ofNullable(rule.ttl()).ifPresent(settings::ttl);
    Optional.ofNullable(rule.lease()).ifPresent(settings::lease);
    waitFor = Optional.ofNullable(rule.waitFor()).filter(wait -> !wait.isZero());
    return settings.keepOn(rule.keepOn()).durable(rule.durable()).resumable(rule.resumable());
  }

  private Operation.Builder startKeyed(String name) {
    return start(name)
        .ttl(properties.http().ttl())
        // A client that sends a key counts on it when it retries.
        .proceedOnStoreFailure(false)
        .onDuplicate(OnDuplicate.REPLAY);
  }

  private static Set<Integer> errorStatuses(List<?> given) {
    Set<Integer> statuses =
        given.stream().map(Integer.class::cast).collect(Collectors.toUnmodifiableSet());
    Checks.refuseIf(
        statuses.stream().anyMatch(status -> status < 400 || status > 599),
        "replayOn takes error statuses, from 400 to 599, but is " + given);
    return statuses;
  }

  private Operation.Builder read(NoRepeatSubmit annotation) {
    message = annotation.message();
    Operation.Builder settings = startUnnamed("no-repeat-submit");
    ttl(annotation.ttl(), annotation.timeUnit()).ifPresent(settings::ttl);
    return settings;
  }

  private Operation.Builder read(Debounce annotation) {
    key = annotation.key();
    window =
        checkedWindow(
            duration("window", annotation.window()).orElse(Duration.ZERO), annotation.window());
    return startUnnamed("debounce");
  }

  private static Duration checkedWindow(Duration window, String written) {
    Checks.refuseIf(
        window.compareTo(LONGEST_WINDOW) > 0 || window.toMillis() <= 0,
        "window must be from 1 ms to 1 minute, such as \"300ms\" (a bare number is seconds), but is \""
            + written
            + "\"");
    return window;
  }

  private Operation.Builder read(SubmitToken annotation) {
    IdempotentProperties.Overrides given = properties.operations().get(Policy.TOKEN_OPERATION);
    if (given != null && Setting.basic().stream().anyMatch(setting -> setting.in(given) != null)) {
      throw new IllegalArgumentException(
          "idempotent.operations.submit-token could let a token be used twice; remove it, and set idempotent.token.ttl");
    }
    named = true;
    Operation.Builder settings =
        Operation.builder(Policy.TOKEN_OPERATION, properties.token().spentFor())
            .onDuplicate(annotation.onDuplicate());
    return annotation.onDuplicate() == OnDuplicate.REPLAY ? settings.waitFor(FORM_WAIT) : settings;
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

  /** Returns the key of a method's {@code @Idempotent}, as it is written. */
  static String keyOf(AnnotatedMethod method) {
    return method.annotations().get(Idempotent.class).synthesize().key();
  }

  /** Returns the type of the work's result: the {@code T} of a {@code Future<T>}. */
  ResolvableType resultType() {
    return kind.resultOf(method);
  }

  /** Returns whether {@code releaseIf} frees the key whatever the result is. */
  boolean alwaysReleases() {
    return releaseIf.strip().equals("true");
  }

  /** Returns whether the arguments' content is hashed, for the key or for a replay. */
  boolean comparesArguments() {
    return (operation.comparesRequests() && compare.isEmpty())
        || (key.isEmpty() && type != Policy.Type.SUBMIT_TOKEN);
  }
}
