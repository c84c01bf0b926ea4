package dev.idempotent.spring.internal.rpc;

import dev.idempotent.IdempotencyException;
import graphql.ErrorClassification;
import graphql.GraphQLError;
import graphql.GraphqlErrorBuilder;
import graphql.schema.DataFetchingEnvironment;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.graphql.execution.DataFetcherExceptionResolverAdapter;
import org.springframework.graphql.execution.ErrorType;

/** Makes a refusal a GraphQL error. Spring asks it after the application's own handlers. */
public final class GraphQlRefusals extends DataFetcherExceptionResolverAdapter {

  @Override
  protected @Nullable GraphQLError resolveToSingleError(
      Throwable thrown, DataFetchingEnvironment field) {
    if (!(thrown instanceof IdempotencyException refusal)) {
      return null;
    }
    return GraphqlErrorBuilder.newError(field)
        .message("%s", Objects.toString(refusal.getMessage(), ""))
        .errorType(classification(refusal))
        .extensions(Map.of("code", refusal.getCode()))
        .build();
  }

  private static ErrorClassification classification(IdempotencyException refusal) {
    return switch (refusal.getStatus()) {
      case 409 -> ErrorClassification.errorClassification("CONFLICT");
      case 503 -> ErrorClassification.errorClassification("UNAVAILABLE");
      default -> ErrorType.BAD_REQUEST;
    };
  }
}
