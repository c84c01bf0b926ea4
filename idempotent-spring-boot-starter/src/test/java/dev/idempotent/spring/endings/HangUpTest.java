package dev.idempotent.spring.endings;

import static dev.idempotent.spring.endings.Runs.gate;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Failing to deliver an answer is not failed work. Failing to get the request is. */
@ExtendWith(NamedCases.class)
class HangUpTest {

  /** How each first run's reading or writing has ended. */
  private static final Map<String, CompletableFuture<Void>> TRANSFERS = new ConcurrentHashMap<>();

  @AutoClose
  private static final ConfigurableApplicationContext tomcat =
      Apps.servingOnTomcat(OnMvc.class, Ledger.Beans.class, Apps.transactions(false));

  @AutoClose
  private static final ConfigurableApplicationContext netty =
      Apps.servingOnNetty(OnWebFlux.class, SeesHangUps.class);

  static List<Front> onMvc() {
    return Apps.ON_MVC;
  }

  static List<Front> onWebFlux() {
    return Apps.ON_WEBFLUX;
  }

  static Stream<Arguments> workThatStands() {
    return Combinations.of(
        Apps.ON_MVC, List.of("/writes", "/wraps-the-error", "/takes-a-stream", "/commits"));
  }

  @ParameterizedTest
  @MethodSource("workThatStands")
  void aHangUpWhileTheHandlerWritesLeavesItsWorkDone(Front front, String handler) throws Exception {
    Submission request = Submission.to(tomcat, front, handler);

    hangUpDuringTheWork(request);
    gate(request.id()).open();

    assertTransferFails(request);
    assertThat(request.fate()).isEqualTo(Fate.DONE);
    assertThat(rows(request)).as("rows").isOne();
  }

  @ParameterizedTest
  @MethodSource("onMvc")
  void unlessTheHangUpRollsThatWorkBack(Front front) throws Exception {
    Submission request = Submission.to(tomcat, front, "/rolls-back");

    hangUpDuringTheWork(request);
    gate(request.id()).open();

    assertTransferFails(request);
    assertThat(request.fate()).isEqualTo(Fate.FREE);
    assertThat(rows(request)).as("rows").isOne();
  }

  @ParameterizedTest
  @MethodSource("onMvc")
  void anUploadThatBreaksOffFreesTheKey(Front front) throws Exception {
    Submission request = Submission.to(tomcat, front, "/reads");

    // More than is read ahead, so that the handler starts.
    int sent = 1024 * 1024 + 4096;
    try (Socket socket = request.connect(2 * sent)) {
      socket.getOutputStream().write(new byte[sent]);
      gate(request.id()).awaitArrival();
    }
    gate(request.id()).open();

    assertTransferFails(request);
    assertThat(request.fate()).isEqualTo(Fate.FREE);
  }

  @ParameterizedTest
  @MethodSource("onMvc")
  void aBrokenPipeToAnotherServiceFreesTheKey(Front front) {
    Submission request = Submission.to(tomcat, front, "/calls-out");

    request.send();

    assertTransferFails(request);
    assertThat(request.fate()).isEqualTo(Fate.FREE);
  }

  @ParameterizedTest
  @MethodSource("onWebFlux")
  void onWebFluxAHangUpBeforeTheHandlerWritesLeavesItsWorkDone(Front front) throws Exception {
    Submission request = Submission.to(netty, front, "/writes");

    hangUpDuringTheWork(request);
    assertTransferFails(request);
    gate(request.id()).open();

    assertThat(request.fate()).isEqualTo(Fate.DONE);
  }

  @ParameterizedTest
  @MethodSource("onWebFlux")
  void andSoDoesOneWhileItWrites(Front front) throws Exception {
    Submission request = Submission.to(netty, front, "/writes");
    gate(request.id()).open();

    try (Socket socket = sendOnSocket(request)) {
      assertThat(socket.getInputStream().readNBytes(12)).asString().isEqualTo("HTTP/1.1 200");
    }

    assertThat(request.fate()).isEqualTo(Fate.DONE);
  }

  @ParameterizedTest
  @MethodSource("onWebFlux")
  void onWebFluxABrokenPipeToAnotherServiceFreesTheKey(Front front) {
    Submission request = Submission.to(netty, front, "/calls-out");

    request.send();

    assertTransferFails(request);
    assertThat(request.fate()).isEqualTo(Fate.FREE);
  }

  private static void hangUpDuringTheWork(Submission request) throws IOException {
    Socket socket = sendOnSocket(request);
    gate(request.id()).awaitArrival();
    socket.close();
  }

  private static Socket sendOnSocket(Submission request) throws IOException {
    Socket socket = request.connect(2);
    socket.setSoTimeout((int) Patience.LIMIT.toMillis());
    socket.getOutputStream().write("{}".getBytes(StandardCharsets.UTF_8));
    return socket;
  }

  private static void assertTransferFails(Submission request) {
    assertThat(transfer(request.id()))
        .as("the first run's transfer")
        .failsWithin(Patience.LIMIT)
        .withThrowableOfType(ExecutionException.class)
        .withCauseInstanceOf(IOException.class);
  }

  private static int rows(Submission request) {
    return tomcat.getBean(Ledger.class).rows(request.id());
  }

  private static CompletableFuture<Void> transfer(String id) {
    return TRANSFERS.computeIfAbsent(id, any -> new CompletableFuture<>());
  }

  /** Counts a run. If it is the first, makes the transfer and lets its exception through. */
  private static void atFirst(String id, Transfer transfer) throws IOException {
    if (Runs.next(id) > 1) {
      return;
    }
    try {
      transfer.make();
      transfer(id).complete(null);
    } catch (IOException broken) {
      transfer(id).completeExceptionally(broken);
      throw broken;
    }
  }

  private interface Transfer {
    void make() throws IOException;
  }

  static class OnMvc {

    @Autowired private Ledger ledger;

    @PostMapping("/writes")
    public void writes(@RequestParam String id, HttpServletResponse response) throws IOException {
      workAndWrite(id, response.getOutputStream());
    }

    @PostMapping("/wraps-the-error")
    public void wraps(@RequestParam String id, HttpServletResponse response) {
      try {
        workAndWrite(id, response.getOutputStream());
      } catch (IOException broken) {
        throw new UncheckedIOException(broken);
      }
    }

    @PostMapping("/takes-a-stream")
    public void takesAStream(@RequestParam String id, OutputStream body) throws IOException {
      workAndWrite(id, body);
    }

    /** A checked exception commits. */
    @PostMapping("/commits")
    @Transactional
    public void commits(@RequestParam String id, HttpServletResponse response) throws IOException {
      workAndWrite(id, response.getOutputStream());
    }

    @PostMapping("/rolls-back")
    @Transactional(rollbackFor = IOException.class)
    public void rollsBack(@RequestParam String id, HttpServletResponse response)
        throws IOException {
      workAndWrite(id, response.getOutputStream());
    }

    @PostMapping("/reads")
    public void reads(
        @RequestParam String id, HttpServletRequest request, HttpServletResponse response)
        throws IOException {
      atFirst(
          id,
          () -> {
            gate(id).pass();
            request.getInputStream().transferTo(OutputStream.nullOutputStream());
          });
    }

    @PostMapping("/calls-out")
    public void callsOut(@RequestParam String id, HttpServletResponse response) throws IOException {
      atFirst(id, BrokenPipe::callAProviderThatHangsUp);
    }

    private void workAndWrite(String id, OutputStream body) throws IOException {
      ledger.write(id);
      atFirst(
          id,
          () -> {
            gate(id).pass();
            BrokenPipe.writeMuchTo(body);
          });
    }
  }

  /** WebFlux tells of a hang-up by cancelling the request. */
  @Order(Ordered.HIGHEST_PRECEDENCE)
  static class SeesHangUps implements WebFilter {
    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
      String id = exchange.getRequest().getQueryParams().getFirst("id");
      return chain
          .filter(exchange)
          .doOnCancel(() -> transfer(id).completeExceptionally(new IOException("Hung up")));
    }
  }

  static class OnWebFlux {

    @PostMapping("/writes")
    public Mono<Void> writes(@RequestParam String id, ServerHttpResponse response) {
      return Mono.fromSupplier(() -> Runs.next(id))
          .filter(run -> run == 1)
          .publishOn(Schedulers.boundedElastic())
          .doOnNext(first -> gate(id).pass())
          .flatMap(first -> BrokenPipe.writeMuchTo(response));
    }

    @PostMapping("/calls-out")
    public Mono<Void> callsOut(@RequestParam String id, ServerHttpResponse response) {
      return Mono.<Void>fromCallable(
              () -> {
                atFirst(id, BrokenPipe::callAProviderThatHangsUp);
                return null;
              })
          .subscribeOn(Schedulers.boundedElastic());
    }
  }
}
