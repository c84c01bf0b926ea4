package dev.idempotent.faults;

import static java.util.Objects.requireNonNull;

import dev.idempotent.IdempotentCall;
import dev.idempotent.spring.IdempotentRecovery;
import dev.idempotent.spring.web.IdempotencyKey;
import dev.idempotent.spring.web.IdempotencyKeyInterceptor;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

/**
 * The payment of three steps. Its tables have no unique index, so only the guard stops a repeat.
 */
@RestController
class CardPayments {

  /** Stands in the tables where a request's number would. */
  static final int RECOVERY = 0;

  private final JdbcTemplate database;
  private final RestClient provider;

  CardPayments(JdbcTemplate database, @Value("${provider.url}") String url) {
    SimpleClientHttpRequestFactory connections = new SimpleClientHttpRequestFactory();
    connections.setConnectTimeout(Duration.ofSeconds(5));
    connections.setReadTimeout(Duration.ofSeconds(5));
    this.database = database;
    this.provider =
        RestClient.builder()
            .baseUrl(url)
            .requestFactory(connections)
            .requestInterceptor(new IdempotencyKeyInterceptor())
            .build();
  }

  /** Returns the number of the receipt. */
  @PostMapping("/RESUMABLE/{id}")
  @IdempotencyKey(name = "card", resumable = true, lease = "2s")
  public String pay(@PathVariable long id, HttpServletRequest request) {
    Attempt attempt = Attempt.of(request);
    IdempotentCall call = IdempotentCall.current();
    long payment = call.step("open", Long.class, () -> open(id, attempt));
    attempt.reach(Point.AFTER_OPEN);
    return String.valueOf(finish(call, payment, attempt));
  }

  @IdempotentRecovery("card")
  public void recover(IdempotentCall call) {
    call.resultOf("open", Long.class)
        .ifPresent(payment -> finish(call, payment, new Attempt(RECOVERY, null, 0)));
  }

  private int finish(IdempotentCall call, long payment, Attempt attempt) {
    int charge = call.remoteStep("charge", Integer.class, key -> charge(payment, attempt));
    int receipt = call.step("close", Integer.class, () -> close(payment, charge, attempt));
    attempt.reach(Point.AFTER_CLOSE);
    return receipt;
  }

  private long open(long payment, Attempt attempt) {
    database.update("INSERT INTO opened VALUES (?, ?)", payment, attempt.request);
    attempt.reach(Point.IN_OPEN);
    return payment;
  }

  private int charge(long payment, Attempt attempt) {
    String charge =
        provider
            .post()
            .uri("/{payment}", payment)
            .retrieve()
            .toBodilessEntity()
            .getHeaders()
            .getFirst("Charge");
    attempt.reach(Point.IN_CHARGE);
    return Integer.parseInt(requireNonNull(charge));
  }

  private int close(long payment, int charge, Attempt attempt) {
    Integer receipt =
        database.queryForObject(
            "INSERT INTO closed VALUES (?, ?, ?) RETURNING receipt",
            Integer.class,
            payment,
            attempt.request,
            charge);
    attempt.reach(Point.IN_CLOSE);
    return requireNonNull(receipt);
  }

  /** Where a slow payment lingers. */
  enum Point {
    IN_OPEN,
    AFTER_OPEN,
    /** The provider has charged, and the step is not yet on record. */
    IN_CHARGE,
    IN_CLOSE,
    AFTER_CLOSE
  }

  private record Attempt(int request, @Nullable Point slowAt, int millis) {

    static Attempt of(HttpServletRequest request) {
      return new Attempt(
          request.getIntHeader("Request"),
          Point.valueOf(request.getHeader("Slow-At")),
          request.getIntHeader("Work-Millis"));
    }

    void reach(Point point) {
      if (point == slowAt) {
        Time.pass(Duration.ofMillis(millis));
      }
    }
  }
}
