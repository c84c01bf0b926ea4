package dev.idempotent.faults;

import dev.idempotent.Idempotent;
import dev.idempotent.spring.web.IdempotencyKey;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import org.springframework.http.ResponseEntity;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/** The payments of one step. The ledger has no unique index, so only the guard stops it. */
@RestController
class Payments {

  private final JdbcTemplate database;

  Payments(JdbcTemplate database) {
    this.database = database;
  }

  @PostMapping("/DURABLE/{id}")
  @Idempotent(name = "durable", key = "#id", durable = true, lease = "2s")
  @Transactional
  public String durable(@PathVariable long id, HttpServletRequest request) {
    return book(id, request);
  }

  @PostMapping("/HEADER/{id}")
  @IdempotencyKey(name = "header", durable = true, lease = "2s")
  @Transactional
  public String header(@PathVariable long id, HttpServletRequest request) {
    return book(id, request);
  }

  @PostMapping("/REDIS/{id}")
  @Idempotent(name = "redis", key = "#id")
  @Transactional
  public String redis(@PathVariable long id, HttpServletRequest request) {
    return book(id, request);
  }

  @PostMapping("/HAND_WRITTEN/{id}")
  @HandWritten(key = "#id", ttl = 3600)
  @Transactional
  public String handWritten(@PathVariable long id, HttpServletRequest request) {
    return book(id, request);
  }

  /** Returns the number of the request that booked the payment. */
  private String book(long id, HttpServletRequest request) {
    int number = request.getIntHeader("Request");
    database.update("INSERT INTO ledger VALUES (?, ?, ?)", id, number, System.currentTimeMillis());
    Time.pass(Duration.ofMillis(request.getIntHeader("Work-Millis")));
    if (Boolean.parseBoolean(request.getHeader("Decline"))) {
      throw new Declined();
    }
    return String.valueOf(number);
  }

  @ExceptionHandler
  ResponseEntity<String> declined(Declined declined) {
    return ResponseEntity.status(402).build();
  }

  /** Names the exception, in place of a stack trace in the log. */
  @RestControllerAdvice
  static final class Failures {

    @ExceptionHandler
    ResponseEntity<String> failed(Exception failure) {
      return ResponseEntity.internalServerError().body(failure.getClass().getSimpleName());
    }
  }

  static final class Declined extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }
}
