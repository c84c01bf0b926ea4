package dev.idempotent.spring.endings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.idempotent.IdempotencyException;
import dev.idempotent.Idempotent;
import dev.idempotent.spring.web.IdempotencyKey;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import jakarta.validation.constraints.Positive;
import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** JPA writes at the commit, so a commit can fail in more ways. */
@ParameterizedClass(name = "transactions at order 0: {0}")
@ValueSource(booleans = {false, true})
@ExtendWith(NamedCases.class)
class JpaCommitTest {

  private static ConfigurableApplicationContext app;
  private static Ledger ledger;

  @Parameter boolean atOrder0;

  enum Fault {
    /** The flush's insert is refused. */
    CHECK_CONSTRAINT,
    /** The flush sends nothing. */
    BEAN_VALIDATION,
    /** The flush succeeds, and the database refuses the commit itself. */
    COMMIT_REFUSED,
    REPLY_LOST
  }

  /** Where the guarded call stands to the transaction that fails. */
  enum Entry {
    OWN_TRANSACTION,
    JOINS_CALLERS,
    UNAWARE_OF_CALLERS,
    REQUIRES_NEW,
    REQUIRES_NEW_IN_CALLERS,
    TRANSACTION_BELOW,
    TRANSACTION_BELOW_CAUGHT_AND_LOGGED,
    IDEMPOTENCY_KEY
  }

  @BeforeParameterizedClassInvocation
  static void start(boolean atOrder0) {
    app =
        Apps.onTomcat(Bookings.class, Entities.class, Apps.transactions(atOrder0))
            .with("HibernateJpa", "Transaction")
            .properties("spring.jpa.open-in-view=false", "spring.jpa.hibernate.ddl-auto=none")
            .start();
    ledger = app.getBean(Ledger.class);
    new JdbcTemplate(ledger.dataSource)
        .execute(
            "CREATE TABLE booking"
                + " (id VARCHAR(40) PRIMARY KEY, ref VARCHAR(80), seats INT CHECK (seats < 10))");
  }

  @AfterParameterizedClassInvocation
  static void stop() {
    app.close();
  }

  static Stream<Arguments> refusals() {
    return Combinations.of(
        List.of(Entry.values()),
        List.of(Fault.CHECK_CONSTRAINT, Fault.BEAN_VALIDATION, Fault.COMMIT_REFUSED));
  }

  @ParameterizedTest
  @MethodSource("refusals")
  void aCommitThatFailsForAReasonFreesTheKey(Entry entry, Fault fault) {
    String id = Runs.newId();

    assertThat(fateAfter(entry, fault, id)).isEqualTo(Fate.FREE);

    assertThat(rows(id)).isOne();
  }

  @ParameterizedTest
  @EnumSource
  void aLostReplyLeavesTheOutcomeUnknown(Entry entry) {
    String id = Runs.newId();

    assertThat(fateAfter(entry, Fault.REPLY_LOST, id)).isEqualTo(Fate.UNKNOWN);

    assertThat(rows(id)).isOne();
  }

  private static Fate fateAfter(Entry entry, Fault fault, String id) {
    if (entry == Entry.IDEMPOTENCY_KEY) {
      Submission request = new Submission(app, Front.KEY_ON_MVC, "/bookings/" + fault, id);
      assertThat(request.send().statusCode()).isEqualTo(500);
      return request.fate();
    }
    assertThatThrownBy(() -> call(entry, fault, id)).isNotInstanceOf(IdempotencyException.class);
    return Fate.of(id, () -> call(entry, fault, id));
  }

  private static void call(Entry entry, Fault fault, String id) {
    Bookings bookings = app.getBean(Bookings.class);
    Runnable book = () -> persist(id, fault);
    switch (entry) {
      case OWN_TRANSACTION -> bookings.transactional(id, book);
      case JOINS_CALLERS -> inTransaction(() -> bookings.transactional(id, book));
      case UNAWARE_OF_CALLERS -> inTransaction(() -> bookings.plain(id, book));
      case REQUIRES_NEW -> bookings.alone(id, book);
      case REQUIRES_NEW_IN_CALLERS -> inTransaction(() -> bookings.alone(id, book));
      case TRANSACTION_BELOW -> bookings.plain(id, () -> inTransaction(book));
      case TRANSACTION_BELOW_CAUGHT_AND_LOGGED -> bookings.plain(id, () -> logFailureOf(book));
      case IDEMPOTENCY_KEY -> throw new IllegalArgumentException("That takes a request");
    }
  }

  private static void logFailureOf(Runnable book) {
    try {
      inTransaction(book);
    } catch (RuntimeException failure) {
      inTransaction(() -> entities().persist(new Booking("log")));
      throw failure;
    }
  }

  /** Persists a booking, which on the first run will make the commit fail. */
  private static void persist(String id, Fault fault) {
    Booking booking = new Booking(id);
    if (Runs.next(id) > 1) {
      entities().persist(booking);
      return;
    }
    switch (fault) {
      case CHECK_CONSTRAINT -> booking.seats = 10;
      case BEAN_VALIDATION -> booking.seats = 0;
      case COMMIT_REFUSED -> ledger.dataSource.failCommit(CommitFault.REFUSED);
      case REPLY_LOST -> ledger.dataSource.failCommit(CommitFault.REPLY_LOST);
    }
    entities().persist(booking);
  }

  private static void inTransaction(Runnable work) {
    app.getBean(TransactionTemplate.class).executeWithoutResult(transaction -> work.run());
  }

  private static EntityManager entities() {
    return SharedEntityManagerCreator.createSharedEntityManager(
        app.getBean(EntityManagerFactory.class));
  }

  private static int rows(String id) {
    return new JdbcTemplate(ledger.dataSource)
        .queryForObject("SELECT COUNT(*) FROM booking WHERE ref = ?", Integer.class, id);
  }

  @RestController
  static class Bookings {

    @Idempotent(key = "#id")
    public void plain(String id, Runnable work) {
      work.run();
    }

    @Idempotent(key = "#id")
    @Transactional
    public void transactional(String id, Runnable work) {
      work.run();
    }

    @Idempotent(key = "#id")
    @Transactional(propagation = Propagation.REQUIRES_NEW)
    public void alone(String id, Runnable work) {
      work.run();
    }

    @PostMapping("/bookings/{fault}")
    @IdempotencyKey
    @Transactional
    public String handle(@RequestParam String id, @PathVariable Fault fault) {
      persist(id, fault);
      return "booked";
    }
  }

  @Entity(name = "Booking")
  @Table(name = "booking")
  static class Booking {

    @Id String id = Runs.newId();
    String ref;
    @Positive int seats = 1;

    Booking() {}

    Booking(String ref) {
      this.ref = ref;
    }
  }

  @Import(Ledger.class)
  static class Entities {
    @Bean
    DataSource dataSource(Ledger ledger) {
      return ledger.dataSource;
    }

    @Bean
    PersistenceManagedTypes managedTypes() {
      return PersistenceManagedTypes.of(Booking.class.getName());
    }
  }
}
