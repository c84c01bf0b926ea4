package dev.idempotent.brokers;

import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.GuardListener;
import dev.idempotent.internal.guard.Outcome;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.jdbc.core.JdbcTemplate;

/** What the listeners do with a message, and the record of it. */
class Work implements GuardListener.OfEveryCall {

  static final String FATAL_PAYMENT = "payment-500";
  static final String STALLED = "stalled before the commit";

  final List<String> done = new CopyOnWriteArrayList<>();
  final Map<String, Runnable> firstRuns = new ConcurrentHashMap<>();
  private final Queue<String> outcomes = new ConcurrentLinkedQueue<>();

  @Autowired JdbcTemplate jdbc;

  /** A file that the first consumer to book the fatal payment creates. */
  @Value("${stall-mark:}")
  String stallMark;

  void note(String listener, String body) {
    Runnable first = firstRuns.remove(body);
    if (first != null) {
      first.run();
    }
    done.add(listener + " " + body);
  }

  void book(String paymentId) {
    jdbc.update("insert into ledger values (?)", paymentId);
    if (paymentId.equals(FATAL_PAYMENT) && isFirstToStall()) {
      System.out.println(STALLED);
      new CompletableFuture<>().join();
    }
  }

  private boolean isFirstToStall() {
    try {
      return new File(stallMark).createNewFile();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  List<String> doneWith(String body) {
    return done.stream().filter(note -> note.endsWith(body)).toList();
  }

  long count(String key, Outcome outcome) {
    return outcomes.stream().filter(each -> each.endsWith(key + " " + outcome)).count();
  }

  @Override
  public Consumer<Outcome> started(Call call) {
    return outcome -> outcomes.add(call.key() + " " + outcome);
  }
}
