package dev.idempotent.spring.internal.jdbc;

import static dev.idempotent.spring.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.idempotent.Idempotency;
import dev.idempotent.Idempotent;
import dev.idempotent.IdempotentOperation;
import dev.idempotent.servers.RedisServer;
import dev.idempotent.spring.testing.TestApp;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.PersistenceContext;
import jakarta.persistence.Table;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.annotation.Transactional;

@Tag("server")
class JpaTest {

  @ParameterizedTest
  @EnumSource
  void theRowAndDuplicateOnFollowEntitiesThatAreWrittenOnlyAtTheCommit(Engine engine) {
    try (ConfigurableApplicationContext app =
        engine
            .newDatabase()
            .app(Refunds.class, Entities.class)
            .with("HibernateJpa")
            .properties("spring.jpa.hibernate.ddl-auto=none")
            .start()) {
      assertThat(app.getBean(TransactionManager.class)).isInstanceOf(JpaTransactionManager.class);
      JdbcTemplate sql = app.getBean(JdbcTemplate.class);
      sql.execute(
          "CREATE TABLE payout (id VARCHAR(40) PRIMARY KEY, cents INT NOT NULL, CHECK (cents > 0))");
      Refunds refunds = app.getBean(Refunds.class);

      assertThatThrownBy(() -> refunds.approve(7, -1))
          .isInstanceOf(DataIntegrityViolationException.class);
      refunds.approve(7, 500);
      assertThat(RedisServer.shared().cli("DEL", TestApp.prefix(app) + "approve-refund:7"))
          .isEqualTo("1");

      assertRefused("duplicate_request", () -> refunds.approve(7, 500));
      assertThat(sql.queryForList("SELECT cents FROM payout", Integer.class)).containsExactly(500);

      sql.execute("CREATE UNIQUE INDEX one_payout ON payout (cents)");
      assertRefused("duplicate_request", () -> refunds.payOnce(500));
      assertThatThrownBy(() -> refunds.payOnce(null))
          .isInstanceOf(DataIntegrityViolationException.class);

      IdempotentOperation each = app.getBean(Idempotency.class).operation("each").durable();
      EntityManager entities = app.getBean(EntityManager.class);
      IdempotentOperation.BatchAction<Integer, RuntimeException> persist =
          all -> all.forEach(cents -> entities.persist(new Payout(cents)));
      assertThatThrownBy(() -> each.runEach(List.of(1, -1), String::valueOf, persist))
          .isInstanceOf(DataIntegrityViolationException.class);
      assertThat(each.runEach(List.of(1, 2), String::valueOf, persist)).containsExactly(1, 2);
    }
  }

  static class Refunds {

    @PersistenceContext private EntityManager entities;

    @Idempotent(duplicateOn = DuplicateKeyException.class)
    @Transactional
    public void payOnce(Integer cents) {
      entities.persist(new Payout(cents));
    }

    @Idempotent(name = "approve-refund", key = "#refundId", durable = true)
    @Transactional
    public void approve(long refundId, int cents) {
      entities.persist(new Payout(cents));
    }
  }

  @Entity(name = "Payout")
  @Table(name = "payout")
  static class Payout {

    @Id String id = UUID.randomUUID().toString();
    Integer cents;

    Payout() {}

    Payout(Integer cents) {
      this.cents = cents;
    }
  }

  static class Entities {
    @Bean
    PersistenceManagedTypes managedTypes() {
      return PersistenceManagedTypes.of(Payout.class.getName());
    }
  }
}
