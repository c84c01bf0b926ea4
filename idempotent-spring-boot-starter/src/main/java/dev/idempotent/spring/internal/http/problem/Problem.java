package dev.idempotent.spring.internal.http.problem;

import dev.idempotent.IdempotencyException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.InvalidMediaTypeException;
import org.springframework.http.MediaType;
import org.springframework.util.ObjectUtils;

/** An error as RFC 9457 has it, the same on every web stack. */
record Problem(IdempotencyException error, String path) {

  /** The request attribute that carries our message to the application's error page. */
  static final String PAGE_MESSAGE = Problem.class.getName() + ".message";

  /** Puts our message into an error page's model, unless the application has put one there. */
  static void addMessage(Map<String, Object> model, Object message) {
    if (ObjectUtils.isEmpty(model.get("message"))) {
      model.put("message", message);
    }
  }

  /** Returns the members of the {@code application/problem+json} body. */
  Map<String, Object> body() {
    Map<String, Object> body = new LinkedHashMap<>();
    body.put("type", "about:blank");
    body.put("title", HttpStatus.valueOf(error.getStatus()).getReasonPhrase());
    body.put("status", error.getStatus());
    body.put("detail", Objects.toString(error.getMessage(), ""));
    body.put("instance", path);
    body.put("code", error.getCode());
    return body;
  }

  /** Returns the {@code Retry-After} header's value, if there is to be one. */
  Optional<String> retryAfter() {
    return Optional.ofNullable(error.getRetryAfter())
        .map(delay -> Long.toString(Math.max(1, delay.toSeconds())));
  }

  /** Returns whether an {@code Accept} header asks for HTML before JSON, as a browser's does. */
  static boolean prefersHtml(List<MediaType> accepted) {
    return quality(accepted, "html") > quality(accepted, "json");
  }

  /** Reads an {@code Accept} header. A malformed one asks for nothing. */
  static List<MediaType> accepted(@Nullable String header) {
    try {
      return MediaType.parseMediaTypes(header);
    } catch (InvalidMediaTypeException malformed) {
      return List.of();
    }
  }

  private static double quality(List<MediaType> types, String subtype) {
    return types.stream()
        .filter(type -> type.getSubtype().endsWith(subtype))
        .mapToDouble(MediaType::getQualityValue)
        .max()
        .orElse(0);
  }
}
