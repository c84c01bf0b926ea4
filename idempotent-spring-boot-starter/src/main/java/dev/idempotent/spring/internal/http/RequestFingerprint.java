package dev.idempotent.spring.internal.http;

import dev.idempotent.spring.internal.key.Fingerprint;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What makes two requests the same: the request line and what was sent. The handler's arguments
 * would not do, since they can hold what differs on a retry (a fresh token, a generated id) and
 * lack what was not bound. Stored receipts depend on this, so what goes into it never changes.
 *
 * <p>Fields and parts count in any order, except among those of one name.
 */
final class RequestFingerprint {

  private final String requestLine;
  private final Map<String, List<Object>> members = new HashMap<>();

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

  /** Returns the fingerprint, given the {@link BodyDigest} of any body that was not taken apart. */
  String finish(@Nullable String bodyDigest) {
    return Fingerprint.of(requestLine, members, bodyDigest);
  }
}
