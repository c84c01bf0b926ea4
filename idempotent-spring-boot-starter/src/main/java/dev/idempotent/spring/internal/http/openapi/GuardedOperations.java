package dev.idempotent.spring.internal.http.openapi;

import static dev.idempotent.internal.guard.ErrorCode.DUPLICATE_REQUEST;
import static dev.idempotent.internal.guard.ErrorCode.KEY_INVALID;
import static dev.idempotent.internal.guard.ErrorCode.KEY_MISSING;
import static dev.idempotent.internal.guard.ErrorCode.KEY_REUSED;
import static dev.idempotent.internal.guard.ErrorCode.OUTCOME_UNKNOWN;
import static dev.idempotent.internal.guard.ErrorCode.REQUEST_IN_PROGRESS;
import static dev.idempotent.internal.guard.ErrorCode.RESULT_UNAVAILABLE;
import static dev.idempotent.internal.guard.ErrorCode.STORE_UNAVAILABLE;
import static dev.idempotent.internal.guard.ErrorCode.SUPERSEDED;
import static dev.idempotent.internal.guard.ErrorCode.TOKEN_INVALID;
import static dev.idempotent.internal.guard.ErrorCode.TOKEN_MISSING;

import dev.idempotent.OnDuplicate;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.spring.internal.http.KeyHeader;
import dev.idempotent.spring.internal.policy.AnnotatedMethod;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import dev.idempotent.spring.internal.policy.Policies;
import dev.idempotent.spring.internal.policy.Policy;
import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.media.StringSchema;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springdoc.core.customizers.GlobalOpenApiCustomizer;
import org.springdoc.core.customizers.GlobalOperationCustomizer;
import org.springframework.format.annotation.DurationFormat;
import org.springframework.format.datetime.standard.DurationFormatterUtils;
import org.springframework.web.method.HandlerMethod;

/** Tells what each policy of a handler asks of clients, by its effective settings. */
public final class GuardedOperations implements GlobalOperationCustomizer, GlobalOpenApiCustomizer {
  /** Marks an operation with its handlers, until its path and HTTP method are known too. */
  private static final String HANDLER = "x-idempotent-handler-";

  private final Map<String, List<Policy>> coveringByMark = new ConcurrentHashMap<>();
  private final Policies policies;
  private final IdempotentProperties properties;

  public GuardedOperations(Policies policies, IdempotentProperties properties) {
    this.policies = policies;
    this.properties = properties;
  }

  @Override
  public io.swagger.v3.oas.models.Operation customize(
      io.swagger.v3.oas.models.Operation documented, HandlerMethod handler) {
    AnnotatedMethod method = AnnotatedMethod.of(handler.getMethod(), handler.getBeanType());
    DocumentedEndpoint endpoint = new DocumentedEndpoint(documented);
    policies.of(method).stream()
        .filter(policy -> policy.coverage().isEveryCall())
        .forEach(policy -> describe(policy, true, endpoint));
    endpoint.addErrorResponses();
    List<Policy> covering = policies.covering(method);
    if (!covering.isEmpty()) {
      coveringByMark.put(HANDLER + method, covering);
      documented.addExtension(HANDLER + method, true);
    }
    return documented;
  }

  /** Adds what rules and annotations on classes ask, which depends on path and HTTP method. */
  @Override
  public void customise(OpenAPI document) {
    if (document.getPaths() != null) {
      document
          .getPaths()
          .forEach(
              (path, item) ->
                  item.readOperationsMap()
                      .forEach((method, each) -> describeCovering(method.name(), path, each)));
    }
  }

  private void describeCovering(
      String httpMethod, String path, io.swagger.v3.oas.models.Operation documented) {
    Map<String, Object> marks = documented.getExtensions();
    if (marks == null) {
      return;
    }
    DocumentedEndpoint endpoint = new DocumentedEndpoint(documented);
    marks.keySet().stream()
        .flatMap(mark -> coveringByMark.getOrDefault(mark, List.of()).stream())
        .filter(policy -> policy.coverage().mayCover(httpMethod, path))
        .forEach(policy -> describe(policy, policy.coverage().covers(httpMethod, path), endpoint));
    marks.keySet().removeIf(coveringByMark::containsKey);
    endpoint.addErrorResponses();
  }

  /** {@code always} is false where only some values of a path's variables are guarded. */
  private void describe(Policy policy, boolean always, DocumentedEndpoint endpoint) {
    Operation operation = policy.operation();
    if (!operation.proceedOnStoreFailure()) {
      endpoint.errors(STORE_UNAVAILABLE);
    }
    if (policy.type() == Policy.Type.DEBOUNCE) {
      endpoint.note(
          "Of requests less than " + retention(operation) + " apart, only the last runs.");
      endpoint.errors(SUPERSEDED);
      return;
    }
    endpoint.errors(REQUEST_IN_PROGRESS, OUTCOME_UNKNOWN);
    if (policy.type() == Policy.Type.IDEMPOTENCY_KEY) {
      describeKey(policy, always, endpoint);
    } else if (policy.type() == Policy.Type.SUBMIT_TOKEN) {
      describeToken(policy.operation(), endpoint);
    } else {
      if (policy.keyedByUser()) {
        endpoint.errors(KEY_MISSING);
      }
      describeDuplicates(operation, endpoint);
    }
  }

  private void describeKey(Policy policy, boolean always, DocumentedEndpoint endpoint) {
    String header = properties.http().header();
    String promise =
        "A retry with the same `%s` gets the first response again for %s, %s."
            .formatted(header, retention(policy.operation()), errorsKept(policy));
    endpoint.note(promise);
    endpoint.requestHeader(
        header,
        always && policy.required(),
        "A value that is new for each request, such as a UUID. " + promise,
        new StringSchema().minLength(1).maxLength(KeyHeader.MAX_LENGTH));
    endpoint.successHeader(KeyHeader.REPLAYED, "`true` if this is the first response again.");
    endpoint.errors(KEY_MISSING, KEY_INVALID, RESULT_UNAVAILABLE, KEY_REUSED);
  }

  private static String errorsKept(Policy policy) {
    if (policy.replayErrors()) {
      return "even an error";
    }
    return policy.replayOn().stream()
        .sorted()
        .map(String::valueOf)
        .reduce((one, other) -> one + " or " + other)
        .map(statuses -> "unless that was an error other than " + statuses)
        .orElse("unless that was an error");
  }

  private void describeToken(Operation operation, DocumentedEndpoint endpoint) {
    String token = "one-time token, which lasts " + text(properties.token().ttl());
    endpoint.note("Needs a " + token + ", in the `Submit-Token` header or `_submitToken` field.");
    endpoint.requestHeader(
        "Submit-Token",
        false,
        "A " + token + ". Required unless it is in the `_submitToken` field.",
        new StringSchema());
    endpoint.errors(TOKEN_MISSING, TOKEN_INVALID, DUPLICATE_REQUEST);
    if (operation.onDuplicate() == OnDuplicate.REPLAY) {
      endpoint.errors(KEY_REUSED, RESULT_UNAVAILABLE);
    }
  }

  private void describeDuplicates(Operation operation, DocumentedEndpoint endpoint) {
    String fate = "is refused";
    if (operation.onDuplicate() == OnDuplicate.SKIP) {
      fate = "is accepted and does nothing";
    } else if (operation.onDuplicate() == OnDuplicate.REPLAY) {
      fate = "gets the first result";
      endpoint.errors(DUPLICATE_REQUEST, RESULT_UNAVAILABLE, KEY_REUSED);
    } else {
      endpoint.errors(DUPLICATE_REQUEST);
    }
    endpoint.note("For " + retention(operation) + ", a duplicate " + fate + ".");
  }

  private String retention(Operation operation) {
    return text(operation.isRecorded() ? properties.jdbc().lifeOf(operation) : operation.ttl());
  }

  private static String text(Duration duration) {
    return DurationFormatterUtils.print(duration, DurationFormat.Style.COMPOSITE);
  }
}
