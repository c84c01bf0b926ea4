package dev.idempotent.compatibility.release;

import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;

/** Each guarded handler of the application that refuses or replays a duplicate. */
enum Front {
  KEY,
  KEY_OF_PARTS,
  LONG_KEY,
  FINGERPRINT,
  REPLAY,
  DURABLE,
  DURABLE_REPLAY,
  HEADER,
  HEADER_FORM,
  HEADER_UPLOAD,
  HEADER_DURABLE,
  NO_REPEAT_JSON,
  NO_REPEAT_FORM,
  NO_REPEAT_QUERY,
  NO_REPEAT_UPLOAD,
  BLOCK;

  static Set<Front> of(Setup setup, Caller caller) {
    Set<Front> fronts =
        setup == Setup.WEBFLUX
            ? EnumSet.of(KEY_OF_PARTS, FINGERPRINT, REPLAY, HEADER, NO_REPEAT_FORM, NO_REPEAT_QUERY)
            : EnumSet.allOf(Front.class);
    if (caller != Caller.PRINCIPAL || setup == Setup.JDBC) {
      // These differ from another front only in what is hashed, so one caller and store will do.
      fronts.removeAll(
          EnumSet.of(LONG_KEY, HEADER_FORM, HEADER_UPLOAD, NO_REPEAT_QUERY, NO_REPEAT_UPLOAD));
    }
    return fronts;
  }

  /** Requests with one id are duplicates of each other. */
  Request request(String id) {
    String path = "/" + name().toLowerCase(Locale.ROOT).replace('_', '-');
    Request request =
        switch (this) {
          case HEADER_FORM, NO_REPEAT_FORM -> Request.form(path, id);
          case HEADER_UPLOAD, NO_REPEAT_UPLOAD -> Request.upload(path, id);
          case NO_REPEAT_QUERY -> Request.query(path, id);
          default -> Request.json(path, id);
        };
    return takesHeader() ? request.with("Idempotency-Key", id) : request;
  }

  boolean takesHeader() {
    return this == HEADER || this == HEADER_FORM || this == HEADER_UPLOAD || this == HEADER_DURABLE;
  }

  boolean replays() {
    return this == REPLAY || this == DURABLE_REPLAY || takesHeader();
  }

  boolean isDurable() {
    return this == DURABLE || this == DURABLE_REPLAY || this == HEADER_DURABLE;
  }
}
