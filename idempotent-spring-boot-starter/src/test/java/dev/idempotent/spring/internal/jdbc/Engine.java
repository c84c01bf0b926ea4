package dev.idempotent.spring.internal.jdbc;

import com.zaxxer.hikari.HikariDataSource;
import dev.idempotent.servers.DatabaseServer;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import dev.idempotent.spring.testing.TestApp;
import java.util.Map;
import java.util.UUID;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** The databases that the tests run on. */
public enum Engine {
  POSTGRESQL,
  MARIADB,
  H2;

  public Db newDatabase() {
    return switch (this) {
      case POSTGRESQL -> Db.of(DatabaseServer.postgres().newDatabase());
      case MARIADB -> Db.of(DatabaseServer.mysqlOrMariadb().newDatabase());
      case H2 ->
          new Db(
              "jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=20000", "sa");
    };
  }

  /** An empty database. */
  public record Db(String url, String user) {

    static Db of(DatabaseServer server) {
      return new Db(server.jdbcUrl(), server.username());
    }

    /** Reaches it past the application's pool and transactions. */
    public JdbcTemplate outside() {
      return new JdbcTemplate(new DriverManagerDataSource(url, user, ""));
    }

    HikariDataSource pool() {
      HikariDataSource pool = new HikariDataSource();
      pool.setJdbcUrl(url);
      pool.setUsername(user);
      pool.setMaximumPoolSize(4);
      return pool;
    }

    public TestApp app(Class<?>... beans) {
      return TestApp.of(beans)
          .withJdbc()
          .properties(
              "spring.datasource.url=" + url,
              "spring.datasource.username=" + user,
              "spring.datasource.hikari.maximum-pool-size=4",
              "idempotent.jdbc.initialize-schema=always");
    }
  }

  static IdempotentProperties properties() {
    Map<String, String> values =
        Map.of("idempotent.jdbc.initialize-schema", "always", "idempotent.store-timeout", "20s");
    return new Binder(new MapConfigurationPropertySource(values))
        .bindOrCreate("idempotent", IdempotentProperties.class);
  }
}
