package dev.idempotent.spring.internal.http.openapi;

import static java.util.Objects.requireNonNullElseGet;
import static java.util.stream.Collectors.groupingBy;

import dev.idempotent.internal.guard.ErrorCode;
import io.swagger.v3.oas.models.Operation;
import io.swagger.v3.oas.models.headers.Header;
import io.swagger.v3.oas.models.media.Content;
import io.swagger.v3.oas.models.media.IntegerSchema;
import io.swagger.v3.oas.models.media.MediaType;
import io.swagger.v3.oas.models.media.ObjectSchema;
import io.swagger.v3.oas.models.media.Schema;
import io.swagger.v3.oas.models.media.StringSchema;
import io.swagger.v3.oas.models.parameters.HeaderParameter;
import io.swagger.v3.oas.models.parameters.Parameter;
import io.swagger.v3.oas.models.responses.ApiResponse;
import io.swagger.v3.oas.models.responses.ApiResponses;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Adds to one operation of the document. What the application wrote stays; nothing comes twice. */
final class DocumentedEndpoint {

  private static final String PROBLEM = "application/problem+json";

  private final Operation operation;
  private final Set<ErrorCode> errors = EnumSet.noneOf(ErrorCode.class);

  DocumentedEndpoint(Operation operation) {
    this.operation = operation;
  }

  void note(String text) {
    operation.setDescription(with(operation.getDescription(), text));
  }

  void requestHeader(String name, boolean required, String description, Schema<?> schema) {
    operation.setParameters(requireNonNullElseGet(operation.getParameters(), ArrayList::new));
    for (Parameter declared : operation.getParameters()) {
      if ("header".equals(declared.getIn()) && name.equalsIgnoreCase(declared.getName())) {
        declared.setDescription(with(declared.getDescription(), description));
        declared.setRequired(required || Boolean.TRUE.equals(declared.getRequired()));
        return;
      }
    }
    operation.addParametersItem(
        new HeaderParameter()
            .name(name)
            .required(required)
            .description(description)
            .schema(schema));
  }

  void successHeader(String name, String description) {
    responses()
        .forEach(
            (status, response) -> {
              if (status.startsWith("2") || status.startsWith("3")) {
                response.addHeaderObject(
                    name, new Header().description(description).schema(new StringSchema()));
              }
            });
  }

  void errors(ErrorCode... codes) {
    errors.addAll(List.of(codes));
  }

  void addErrorResponses() {
    new TreeMap<>(errors.stream().collect(groupingBy(ErrorCode::status)))
        .forEach(this::addErrorResponse);
  }

  private void addErrorResponse(int status, List<ErrorCode> codes) {
    ApiResponse response =
        responses().computeIfAbsent(Integer.toString(status), absent -> new ApiResponse());
    for (ErrorCode code : codes) {
      String line = "`" + code.code() + "`: " + code.text(Locale.ENGLISH);
      response.setDescription(with(response.getDescription(), line));
      if (code == ErrorCode.REQUEST_IN_PROGRESS || code == ErrorCode.STORE_UNAVAILABLE) {
        response.addHeaderObject(
            "Retry-After",
            new Header()
                .description("With `" + code.code() + "`, the seconds to wait.")
                .schema(new IntegerSchema()));
      }
    }
    response.setContent(requireNonNullElseGet(response.getContent(), Content::new));
    response.getContent().putIfAbsent(PROBLEM, new MediaType().schema(problem(codes)));
  }

  private static Schema<?> problem(List<ErrorCode> codes) {
    ObjectSchema problem = new ObjectSchema();
    for (String member : List.of("type", "title", "detail", "instance")) {
      problem.addProperty(member, new StringSchema());
    }
    problem.addProperty("status", new IntegerSchema());
    // No enum, since the application may have problems of its own with this status.
    problem.addProperty("code", new StringSchema().example(codes.get(0).code()));
    return problem;
  }

  private ApiResponses responses() {
    operation.setResponses(requireNonNullElseGet(operation.getResponses(), ApiResponses::new));
    return operation.getResponses();
  }

  private static String with(@Nullable String text, String paragraph) {
    if (text == null || text.isBlank()) {
      return paragraph;
    }
    return text.contains(paragraph) ? text : text + "\n\n" + paragraph;
  }
}
