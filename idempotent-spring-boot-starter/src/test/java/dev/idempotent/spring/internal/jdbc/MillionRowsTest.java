package dev.idempotent.spring.internal.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.internal.guard.Guard;
import dev.idempotent.internal.guard.Listing;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.context.ConfigurableApplicationContext;

/** Half of the rows are the JDBC store's and half are durable. Every thousandth is unknown. */
@Tag("long")
class MillionRowsTest {
  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void aListingReadsThemInSmallStepsAndPassesOneThatIsLocked(Engine engine) throws SQLException {
    Engine.Db db = engine.newDatabase();
    try (ConfigurableApplicationContext app =
        db.app(Payments.class)
            .withoutRedis()
            .properties("idempotent.store=jdbc", "idempotent.key-prefix=idem:")
            .start()) {
      String numbers =
          engine == Engine.POSTGRESQL
              ? "generate_series(1, 1000000) AS numbers (seq)"
              : "(WITH RECURSIVE t (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM t WHERE n < 999)"
                  + " SELECT a.n * 1000 + b.n + 1 AS seq FROM t a, t b) numbers";
      db.outside()
          .update(
              "INSERT INTO idempotent_key SELECT CONCAT(CASE WHEN seq > 500000 THEN 's:' ELSE 'd:' END, seq), 1, CONCAT('idem:pay:', seq),"
                  + " CASE WHEN seq % 1000 = 0 THEN 'U' ELSE 'D' END, 1, 0, 9999999999999, '' FROM "
                  + numbers);

      Set<String> found = new HashSet<>();
      try (Connection frozen = db.outside().getDataSource().getConnection()) {
        frozen.setAutoCommit(false);
        frozen
            .createStatement()
            .execute("UPDATE idempotent_key SET owner_token = 2 WHERE id = 'd:1000'");
        String cursor = null;
        do {
          Listing page =
              app.getBean(Guard.class)
                  .keys()
                  .list(Listing.Kind.OUTCOME_UNKNOWN, "idem:", cursor)
                  .join();
          assertThat(page.items()).hasSizeLessThan(10);
          page.items().forEach(item -> assertThat(found.add(item.key())).isTrue());
          cursor = page.next();
        } while (cursor != null);
      }

      assertThat(found).hasSize(1_000).allMatch(key -> key.endsWith("000"));
    }
  }
}
