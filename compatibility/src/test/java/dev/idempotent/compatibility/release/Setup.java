package dev.idempotent.compatibility.release;

import java.util.Locale;

/** A way to configure the application. Each is one of its Spring profiles. */
enum Setup {
  /** Spring MVC on Redis, with none of the optional beans. */
  PLAIN,
  RESOLVER,
  TENANTS,
  /** The JDBC store, in the database of the bean {@code idempotentDataSource}. */
  JDBC,
  WEBFLUX;

  String profile() {
    return name().toLowerCase(Locale.ROOT);
  }
}
