package dev.idempotent.spring.internal.http;

import dev.idempotent.internal.guard.FormerKey;
import dev.idempotent.spring.internal.key.Fingerprint;
import dev.idempotent.spring.internal.key.Reading;
import dev.idempotent.spring.internal.policy.SentRequest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What makes two requests the same: the request line and what was sent. The handler's arguments
 * would not do, since they can hold what differs on a retry (a fresh token, a generated id) and
 * lack what was not bound. Stored receipts depend on this, so what goes into it never changes.
 *
 * <p>Fields and parts count in any order, except among those of one name.
 */
final class RequestFingerprint {

  private String requestLine;
  private final Map<String, List<Object>> members = new HashMap<>();
  private @Nullable BodyDigest body;

  /** Takes {@link dev.idempotent.spring.CallContext#requestLine()}. */
  RequestFingerprint(String requestLine) {
    this.requestLine = requestLine;
  }

  /** Adds a form's field, decoded. */
  RequestFingerprint field(String name, String value) {
    return member(name, value);
  }

  /** Adds a multipart request's part, by its {@link BodyDigest}. */
  RequestFingerprint part(String name, @Nullable String filename, String digest) {
    return member(name, Arrays.asList(filename, digest));
  }

  private RequestFingerprint member(String name, Object value) {
    members.computeIfAbsent(name, first -> new ArrayList<>()).add(value);
    return this;
  }

  /** Adds a body that was not taken apart. */
  RequestFingerprint body(@Nullable BodyDigest digest) {
    body = digest;
    return this;
  }

  RequestFingerprint without(Set<String> leftOut) {
    requestLine = SentRequest.without(leftOut, requestLine);
    members.keySet().removeAll(leftOut);
    return this;
  }

  String hash(Reading reading) {
    if (body == null) {
      return Fingerprint.of(requestLine, members, null);
    }
    boolean revised =
        !body.finish().equals(body.finishAsReleased()) && reading.revises(FormerKey.Kind.SAME);
    return Fingerprint.of(requestLine, members, revised ? body.finish() : body.finishAsReleased());
  }

  /** Returns the hash of what counts for a handler without the header. */
  String hash(SentRequest wanted) {
    members.keySet().removeIf(name -> !wanted.counts(name));
    if (wanted.fields() == SentRequest.Fields.SHOWN) {
      // Fields that no argument takes may be new on each attempt, but a file is not.
      members
          .values()
          .removeIf(
              values ->
                  values.stream()
                      .noneMatch(value -> value instanceof List<?> part && part.get(0) != null));
    }
    String rest = body == null || body.length() == 0 ? null : body.finish();
    return members.isEmpty() && rest == null ? SentRequest.NOTHING : Fingerprint.of(members, rest);
  }
}
