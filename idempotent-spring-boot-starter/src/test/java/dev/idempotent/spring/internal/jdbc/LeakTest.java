package dev.idempotent.spring.internal.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.idempotent.store.IdempotencyStore;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.core.JdbcTemplate;

@Tag("long")
@Tag("server")
class LeakTest {

  private static final int KEYS = 1_000_000;
  private static final int AT_ONCE = 200;

  @ParameterizedTest
  @EnumSource
  void afterAMillionKeysHaveComeAndGoneTheTableIsEmptyAgain(Engine engine) {
    try (HikariDataSource pool = engine.newDatabase().pool();
        Databases databases = new Databases(Engine.properties())) {
      IdempotencyStore store = databases.store(pool, false);

      for (int first = 0; first < KEYS; first += AT_ONCE) {
        IntStream.range(first, first + AT_ONCE)
            .mapToObj(i -> store.claim("key-" + i, i, Duration.ofSeconds(1)))
            .toList()
            .forEach(claim -> assertThat(claim.join()).isEmpty());
      }

      JdbcTemplate sql = new JdbcTemplate(pool);
      await()
          .pollInterval(Duration.ofSeconds(5))
          .atMost(Duration.ofMinutes(15))
          .until(() -> sql.queryForObject("SELECT COUNT(*) FROM idempotent_key", Long.class) == 0);
    }
  }
}
