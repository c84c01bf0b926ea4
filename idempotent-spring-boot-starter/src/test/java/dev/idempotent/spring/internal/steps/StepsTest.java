package dev.idempotent.spring.internal.steps;

import static dev.idempotent.spring.testing.Refusals.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.idempotent.IdempotentCall;
import dev.idempotent.internal.guard.Hash;
import dev.idempotent.internal.guard.Keys;
import dev.idempotent.spring.internal.jdbc.Engine;
import dev.idempotent.spring.internal.steps.Scripted.Script;
import dev.idempotent.spring.testing.TestApp;
import java.io.IOException;
import java.lang.reflect.Type;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.ParameterizedTypeReference;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

@ExtendWith(OutputCaptureExtension.class)
class StepsTest {
  private static ConfigurableApplicationContext app;
  private static Scripted service;
  private static JdbcTemplate sql;

  private String key = UUID.randomUUID().toString();
  private final List<String> ran = new CopyOnWriteArrayList<>();

  record Charge(String id, long cents) {}

  record Moved(String id, long cents) {}

  record RenamedInJson(String id, @JsonProperty("amount") Long cents) {}

  record Renamed(String id, long amount) {}

  record Grown(String id, long cents, String currency) {}

  record GrownByAnOption(
      String id, long cents, @JsonInclude(JsonInclude.Include.NON_NULL) String note) {}

  @BeforeAll
  static void start() {
    app =
        Engine.H2
            .newDatabase()
            .app(Scripted.class)
            .with("Jackson")
            .properties("idempotent.http.max-stored-response=1KB")
            .start();
    service = app.getBean(Scripted.class);
    sql = app.getBean(JdbcTemplate.class);
    sql.execute("CREATE TABLE written (id VARCHAR(40))");
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  @Test
  void aRetryCarriesOnWithResultsOfEveryKind() throws Exception {
    Type list = new ParameterizedTypeReference<List<Charge>>() {}.getType();
    Script script =
        call -> {
          call.step("void", () -> ran.add("void"));
          call.remoteStep("remote void", remoteKey -> ran.add(remoteKey));
          long number = call.step("primitive", long.class, () -> note("primitive", 7L));
          String none = call.step("null", String.class, () -> note("null", null));
          List<Charge> charges =
              call.remoteStep("list", list, remoteKey -> note("list", List.of(new Charge("c", 5))));
          return number
              + " "
              + none
              + " "
              + charges
              + " "
              + call.resultOf("primitive", Long.class)
              + call.resultOf("other", Long.class);
        };
    cut(script);

    assertThat(pay(script)).isEqualTo("7 null [Charge[id=c, cents=5]] Optional[7]Optional.empty");
    assertThat(ran)
        .containsExactly(
            "void", Keys.derived(whole("replayed"), "remote void"), "primitive", "null", "list");
  }

  @Test
  void aCheckedExceptionPassesAndRollsTheStepBackWhichMayBeTriedAgain() throws Exception {
    IOException refused = new IOException("refused");
    pay(
        call -> {
          assertThatThrownBy(
                  () ->
                      call.step(
                          "write",
                          () -> {
                            sql.update("INSERT INTO written VALUES (?)", key);
                            throw refused;
                          }))
              .isSameAs(refused);
          call.step("write", () -> sql.update("INSERT INTO written VALUES (?)", key));
          return "done";
        });
    assertThat(sql.queryForList("SELECT id FROM written", String.class)).containsOnlyOnce(key);
  }

  @Test
  void anotherRequestIsRefusedFromBeforeTheFirstEffectOn() throws Exception {
    Script charge =
        call ->
            call.remoteStep(
                "charge",
                String.class,
                remoteKey -> {
                  if (note("charge", ran.isEmpty())) {
                    throw new Cuts.Cut();
                  }
                  return "charged";
                });
    assertThatThrownBy(() -> service.rejecting(key, 5, charge)).isInstanceOf(Cuts.Cut.class);

    assertRefused("key_reused", () -> service.rejecting(key, 6, charge));
    assertThat(service.rejecting(key, 5, charge)).isEqualTo("charged");
    for (int i = 0; i < 2; i++) {
      assertRefused("key_reused", () -> service.rejecting(key, 6, charge));
      assertRefused("duplicate_request", () -> service.rejecting(key, 5, charge));
      TestApp.store(app).remove(whole("rejecting")).join();
    }
    assertThat(ran).hasSize(2);
  }

  @Test
  void aDeploymentMayAddAStepAnywhere() throws Exception {
    cut(steps("open", "close"));
    pay(steps("check", "open", "fraud", "close", "mail"));
    assertThat(ran).containsExactly("open", "close", "check", "fraud", "mail");
  }

  @Test
  void aChangedResultTypeGivesTheSameValueOrAnError(CapturedOutput log) throws Exception {
    cut(call -> call.step("charge", Charge.class, () -> note("charge", new Charge("c", 5))).id());

    for (Class<?> other :
        List.of(RenamedInJson.class, Renamed.class, Grown.class, String.class, Long.class)) {
      assertRefused(
          "result_unavailable",
          () -> pay(call -> String.valueOf(call.step("charge", other, () -> note("again", null)))));
    }
    assertThat(log)
        .containsOnlyOnce(
            "The operation replayed cannot go on: the result of its step charge cannot be read. If its type has changed, keep the former one until the operations that began with it have finished. The first");
    assertThat(
            pay(
                call ->
                    call.resultOf("charge", Moved.class).orElseThrow()
                        + " "
                        + call.resultOf("charge", GrownByAnOption.class).orElseThrow()))
        .isEqualTo("Moved[id=c, cents=5] GrownByAnOption[id=c, cents=5, note=null]");
    assertThat(ran).containsExactly("charge");
  }

  @Test
  void aStepThatHadNoResultDoesNotGiveNullForOne() {
    cut(
        call -> {
          call.step("open", () -> ran.add("open"));
          return "";
        });
    assertRefused("result_unavailable", () -> pay(steps("open")));
  }

  @Test
  void aResultThatCannotBeKeptUndoesItsStep() {
    assertThatThrownBy(
            () ->
                pay(
                    call ->
                        call.step(
                            "big",
                            String.class,
                            () -> {
                              sql.update("INSERT INTO written VALUES (?)", key);
                              return "x".repeat(2000);
                            })))
        .hasMessageContainingAll("big", "max-stored-response");
    assertThat(sql.queryForList("SELECT id FROM written", String.class)).doesNotContain(key);
  }

  @Test
  void aReturnedFailureFinishesTheOperationUnlessAStepThrew() throws Exception {
    pay(
        call -> {
          assertThatThrownBy(() -> call.remoteStep("charge", remoteKey -> Cuts.fail()))
              .isInstanceOf(Cuts.Cut.class);
          return "failed";
        });
    assertThat(state()).isEqualTo("U");

    Script declined =
        call -> call.remoteStep("charge", String.class, remoteKey -> note("charge", "failed"));
    pay(declined);
    assertThat(state()).isEqualTo("F");
    assertThat(pay(declined)).isEqualTo("failed");
    assertThat(ran).containsExactly("charge");
  }

  @Test
  void aReturnFromBeforeTheStepsFinishesNothing() throws Exception {
    cut(steps("open", "charge"));
    pay(call -> "failed");
    pay(call -> call.resultOf("open", String.class).isPresent() ? "failed" : "");
    pay(call -> "has a payment already");
    assertThat(state()).isEqualTo("U");
  }

  @Test
  void goingOnAfterARemoteStepThrewGetsAWarning(CapturedOutput log) throws Exception {
    pay(
        call -> {
          assertThatThrownBy(() -> call.remoteStep("swallowed", remoteKey -> Cuts.fail()))
              .isInstanceOf(Cuts.Cut.class);
          return "pending";
        });
    assertThat(log).contains("its remote step swallowed threw", whole("replayed"));
  }

  @Test
  void aHolderThatWasOvertakenByACancellationDoesNotGoOn() {
    assertRefused(
        "request_in_progress",
        () ->
            pay(
                call -> {
                  steps("open").run(call);
                  call.remoteStep(
                      "charge",
                      remoteKey -> {
                        TestApp.store(app).remove(whole("replayed")).join();
                        new SimpleAsyncTaskExecutor()
                            .submitCompletable(
                                () ->
                                    pay(
                                        other ->
                                            steps("open", "cancel").run(other).isEmpty()
                                                ? ""
                                                : "failed"))
                            .join();
                      });
                  return steps("close").run(call);
                }));
    assertThat(ran).containsExactly("open", "cancel");
    assertThat(state()).as("charged after all, so someone must look").isEqualTo("U");
  }

  @Test
  void aFinishedOperationTakesNoOtherWayButMayGoFurther() throws Exception {
    pay(call -> steps("open", "cancel").run(call).isEmpty() ? "" : "failed");

    assertRefused("result_unavailable", () -> pay(steps("open", "charge")));
    cut(steps("open", "cancel", "mail"));
    assertThat(state()).isEqualTo("U");
    assertThat(ran).containsExactly("open", "cancel", "mail");
  }

  @Test
  void aRowOfALaterFormatLetsNothingRun() {
    cut(steps("open"));
    sql.update(
        "UPDATE idempotent_operation SET format_version = 2 WHERE key_text = ?", whole("replayed"));
    assertRefused("outcome_unknown", () -> pay(steps("open", "close")));
  }

  @Test
  void theHandleWorksOnOtherThreadsUntilTheCallEnds() {
    AtomicReference<IdempotentCall> handle = new AtomicReference<>();
    Script script =
        call -> {
          handle.set(call);
          CyclicBarrier both = new CyclicBarrier(2);
          return Stream.of("a", "b")
              .map(
                  name ->
                      new SimpleAsyncTaskExecutor()
                          .submitCompletable(
                              () ->
                                  call.remoteStep(
                                      name,
                                      String.class,
                                      remoteKey -> {
                                        both.await(30, TimeUnit.SECONDS);
                                        return note(
                                            name, name + IdempotentCall.current().equals(call));
                                      })))
              .toList()
              .stream()
              .map(CompletableFuture::join)
              .collect(Collectors.joining());
        };
    assertThat(service.later(key, script).join()).isEqualTo("atruebtrue");
    TestApp.store(app).remove(whole("later")).join();
    assertThat(service.later(key, script).join()).isEqualTo("atruebtrue");

    assertThat(ran).hasSize(2);
    assertThatIllegalStateException()
        .isThrownBy(() -> handle.get().step("late", () -> {}))
        .withMessageContaining("has ended");
    assertThatIllegalStateException().isThrownBy(() -> handle.get().keyFor("late"));
  }

  @Test
  void mistakesNameTheirFix() {
    assertThat(IdempotentCall.find()).isEmpty();
    assertThatThrownBy(IdempotentCall::current).hasMessageContaining("No guarded call");
    assertThatThrownBy(() -> service.plain(key, steps("open")))
        .hasMessageContaining("resumable = true");
    assertThatThrownBy(() -> pay(steps("open", "open"))).hasMessageContaining("used twice");
    assertThatThrownBy(
            () -> pay(call -> call.step("outer", String.class, () -> steps("inner").run(call))))
        .hasMessageContaining("inside another step");
    TransactionTemplate transaction = app.getBean(TransactionTemplate.class);
    assertThatThrownBy(
            () -> transaction.execute(status -> Cuts.watching(point -> {}, () -> pay(steps("x")))))
        .hasMessageContaining("inside a transaction");
    assertThatThrownBy(
            () ->
                pay(
                    call ->
                        transaction.execute(
                            status ->
                                call.remoteStep("x", String.class, remoteKey -> note("x", "")))))
        .hasMessageContaining("inside a transaction");
    assertThat(ran).containsExactly("open");
  }

  @Test
  void keyForNeedsNoStepsAndDiffersByLabelKeyAndOperation() throws Exception {
    Script charge = call -> call.keyFor("charge");
    List<String> keys =
        List.of(
            service.plain(key, charge),
            service.plain(key + "2", charge),
            pay(charge),
            service.reactive(key).block(),
            service.rejecting(key, 5, call -> call.keyFor("refund")));

    assertThat(keys)
        .doesNotHaveDuplicates()
        .allSatisfy(each -> assertThat(UUID.fromString(each).version()).isEqualTo(8));
    assertThat(keys.get(3)).isEqualTo(Keys.derived(whole("reactive"), "charge"));
    assertThat(Keys.derived("a", "bc")).isNotEqualTo(Keys.derived("ab", "c"));
  }

  /** Version 1 of the formats. This never changes. */
  @Test
  void storedFormsAreStillRead() throws Exception {
    assertThat(Keys.derived("idem:pay:order-1", "charge"))
        .isEqualTo("42565b79-9f9a-811c-83c3-8359900029b1");
    key = "order-1";
    String id = "o:" + Hash.of(whole("replayed"));
    sql.update(
        "INSERT INTO idempotent_operation VALUES (?, 1, ?, 'replayed', 'U', ?, ?, 0, 0, 0, 0)",
        id,
        whole("replayed"),
        "1:47DEQpj8HBSa-_TImW-5JCeuQeRkm5NMpJWZG3hSuFU:LFLPirBnPz_Pb2Y-qIkEOicLPa2s1QIGhp5BwhRRHEI"
            .getBytes(UTF_8),
        new byte[0]);
    sql.update(
        "INSERT INTO idempotent_step VALUES (?, 0, 'charge', ?, ?)",
        id,
        "qNSTaFSv3VA1NzL1KSDn66vxh4BlmPt6wBZf4iw81zY",
        "1V{\"cents\":5,\"id\":\"c\"}".getBytes(UTF_8));

    assertThat(pay(call -> call.step("charge", Charge.class, () -> null).toString()))
        .isEqualTo("Charge[id=c, cents=5]");
  }

  private String pay(Script script) throws Exception {
    return service.replayed(key, 5, script);
  }

  private void cut(Script script) {
    assertThatThrownBy(
            () ->
                pay(
                    call -> {
                      script.run(call);
                      throw new Cuts.Cut();
                    }))
        .isInstanceOf(Cuts.Cut.class);
  }

  private Script steps(String... names) {
    return call ->
        Stream.of(names)
            .map(name -> call.step(name, String.class, () -> note(name, name)))
            .collect(Collectors.joining());
  }

  private <T> T note(String step, T result) {
    ran.add(step);
    return result;
  }

  private String whole(String operation) {
    return TestApp.prefix(app) + operation + ":" + key;
  }

  private String state() {
    return sql.queryForObject(
        "SELECT state FROM idempotent_operation WHERE key_text = ?",
        String.class,
        whole("replayed"));
  }
}
