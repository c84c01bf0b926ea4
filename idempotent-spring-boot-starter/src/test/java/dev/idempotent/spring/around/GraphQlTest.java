package dev.idempotent.spring.around;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.DuplicateRequestException;
import dev.idempotent.IdempotencyException;
import dev.idempotent.Idempotent;
import dev.idempotent.spring.testing.Http;
import dev.idempotent.spring.testing.TestApp;
import graphql.GraphQLError;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.graphql.data.method.annotation.Argument;
import org.springframework.graphql.data.method.annotation.GraphQlExceptionHandler;
import org.springframework.graphql.data.method.annotation.MutationMapping;
import org.springframework.graphql.execution.DataFetcherExceptionResolver;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.ControllerAdvice;

@Tag("slow")
class GraphQlTest {
  private static final String PAY = "pay(id: \\\"1\\\")";

  @Test
  void aRefusalHasItsMessageCodeAndClassification() {
    try (var app = start(Payments.class)) {
      assertThat(mutate(app, PAY)).isEqualTo("{\"data\":{\"pay\":\"paid\"}}");

      assertThat(mutate(app, PAY))
          .contains("100% paid", "\"path\":[\"pay\"]", "\"code\":\"duplicate_request\"")
          .contains("\"classification\":\"CONFLICT\"");
      assertThat(mutate(app, "pay")).contains("key_missing", "BAD_REQUEST");
      assertThat(mutate(app, "down")).contains("store_unavailable", "\"UNAVAILABLE\"");
      assertThat(mutate(app, "fail")).contains("INTERNAL_ERROR").doesNotContain("secret");
    }
  }

  @Test
  void theApplicationsHandlersWin() {
    try (var app = start(Payments.class, Handlers.class)) {
      mutate(app, PAY);

      assertThat(mutate(app, PAY)).contains("by annotation");
      assertThat(mutate(app, "pay")).contains("by bean");
    }
  }

  private static ConfigurableApplicationContext start(Class<?>... beans) {
    return TestApp.of(beans)
        .withMvc()
        .with("GraphQl", "GraphQlWebMvc")
        .properties("spring.graphql.schema.locations=classpath:around/")
        .start();
  }

  private static String mutate(ConfigurableApplicationContext app, String field) {
    return new Http(TestApp.url(app))
        .post("/graphql", "{\"query\": \"mutation { " + field + " }\"}")
        .body();
  }

  @Controller
  static class Payments {
    @MutationMapping
    @Idempotent(key = "#id", message = "100% paid")
    String pay(@Argument String id) {
      return "paid";
    }

    @MutationMapping
    String down() {
      throw new IdempotencyException("store_unavailable", 503, null, "Down", null) {};
    }

    @MutationMapping
    String fail() {
      throw new IllegalStateException("secret");
    }
  }

  @ControllerAdvice
  static class Handlers {
    @GraphQlExceptionHandler
    GraphQLError duplicate(DuplicateRequestException refusal) {
      return GraphQLError.newError().message("by annotation").build();
    }

    @Bean
    DataFetcherExceptionResolver invalid() {
      return DataFetcherExceptionResolver.forSingleError(
          (thrown, field) ->
              thrown instanceof DuplicateRequestException
                  ? null
                  : GraphQLError.newError().message("by bean").build());
    }
  }
}
