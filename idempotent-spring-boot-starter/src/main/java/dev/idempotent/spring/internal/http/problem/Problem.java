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

/** An error as RFC 9457 has it, the same on every web stack. */
public record Problem(IdempotencyException error, String path) {

  /** Returns the members of the {@code application/problem+json} body. */
  public Map<String, Object> body() {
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
  public Optional<String> retryAfter() {
    return Optional.ofNullable(error.getRetryAfter())
        .map(delay -> Long.toString(Math.max(1, delay.toSeconds())));
  }

  /** Returns whether an {@code Accept} header asks for HTML before JSON, as a browser's does. */
  public static boolean prefersHtml(@Nullable String accept) {
    try {
      List<MediaType> types = MediaType.parseMediaTypes(accept);
      return quality(types, "html") > quality(types, "json");
    } catch (InvalidMediaTypeException malformed) {
      return false;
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
