package dev.idempotent.spring.endings;

import static dev.idempotent.spring.endings.Runs.gate;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpStatusCode;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseBody;
import org.springframework.web.filter.OncePerRequestFilter;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.View;

/** A handler that says "this failed" by the status, without an exception or a ResponseEntity. */
@ExtendWith(NamedCases.class)
class ErrorStatusOnMvcTest {

  @AutoClose
  private static final ConfigurableApplicationContext app =
      Apps.servingOnTomcat(Handlers.class, Impatience.class);

  /** No callable uses {@code sendError}: Tomcat may then call even an unguarded handler again. */
  static Stream<Arguments> errors() {
    return Combinations.of(
        Apps.ON_MVC,
        List.of("send-error", "set-status", "callable-sets-status", "view"),
        List.of(400, 503));
  }

  static Stream<Arguments> successes() {
    return Combinations.of(Apps.ON_MVC, List.of("set-status", "callable-sets-status", "view"));
  }

  @ParameterizedTest
  @MethodSource("errors")
  void anErrorStatusFreesTheKey(Front front, String handler, int status) {
    Submission request = Submission.to(app, front, "/" + handler + "/" + status);

    assertThat(request.send().statusCode()).isEqualTo(status);

    assertThat(request.fate()).isEqualTo(Fate.FREE);
  }

  @ParameterizedTest
  @MethodSource("successes")
  void anyOtherStatusCompletesIt(Front front, String handler) {
    Submission request = Submission.to(app, front, "/" + handler + "/303");

    assertThat(request.send().statusCode()).isEqualTo(303);

    assertThat(request.fate()).isEqualTo(Fate.DONE);
  }

  /** One test, so that the requests wait for Tomcat's check of time-outs together. */
  @Test
  void the503OfATimeOutIsNotTheHandlersAndLeavesFinishedWorkDone() {
    Map<String, Submission> requests = new TreeMap<>();
    List<CompletableFuture<HttpResponse<String>>> responses = new ArrayList<>();
    for (Front front : Apps.ON_MVC) {
      for (String handler : List.of("/slow-callable", "/slow-future")) {
        Submission request = Submission.to(app, front, handler);
        requests.put(front + handler, request);
        responses.add(request.startFirst());
      }
    }
    assertThat(responses)
        .as("the time-outs' responses")
        .allMatch(response -> response.join().statusCode() == 503);

    requests.values().forEach(request -> gate(request.id()).open());

    assertThat(requests)
        .allSatisfy((name, request) -> assertThat(request.fate()).as(name).isEqualTo(Fate.DONE));
  }

  /** Each answers with the status of its path at first, and with 200 if it runs again. */
  static class Handlers {

    @PostMapping("/send-error/{status}")
    public void sendError(
        @RequestParam String id, @PathVariable int status, HttpServletResponse response)
        throws IOException {
      if (Runs.next(id) == 1) {
        response.sendError(status);
      }
    }

    @PostMapping("/set-status/{status}")
    @ResponseBody
    public String setStatus(
        @RequestParam String id, @PathVariable int status, HttpServletResponse response) {
      response.setStatus(Runs.next(id) == 1 ? status : 200);
      return "answered";
    }

    @PostMapping("/callable-sets-status/{status}")
    @ResponseBody
    public Callable<String> setStatusLater(
        @RequestParam String id, @PathVariable int status, HttpServletResponse response) {
      return () -> {
        response.setStatus(Runs.next(id) == 1 ? status : 200);
        return "answered";
      };
    }

    @PostMapping("/view/{status}")
    public ModelAndView view(@RequestParam String id, @PathVariable int status) {
      ModelAndView page =
          new ModelAndView((View) (model, request, response) -> response.getWriter().print("page"));
      page.setStatus(HttpStatusCode.valueOf(Runs.next(id) == 1 ? status : 200));
      return page;
    }

    @PostMapping("/slow-callable")
    @ResponseBody
    public Callable<String> slowCallable(@RequestParam String id, HttpServletResponse response) {
      return () -> slowWork(id);
    }

    @PostMapping("/slow-future")
    @ResponseBody
    public CompletableFuture<String> slowFuture(
        @RequestParam String id, HttpServletResponse response) {
      return CompletableFuture.supplyAsync(() -> slowWork(id), task -> new Thread(task).start());
    }

    private static String slowWork(String id) {
      Runs.next(id);
      gate(id).pass();
      return "done";
    }
  }

  /** Times a first request out once its work has started. */
  @Order(Ordered.HIGHEST_PRECEDENCE)
  static class Impatience extends OncePerRequestFilter {
    @Override
    protected void doFilterInternal(
        HttpServletRequest request, HttpServletResponse response, FilterChain chain)
        throws IOException, ServletException {
      chain.doFilter(request, response);
      if (request.getHeader(Submission.FIRST) != null) {
        gate(request.getHeader(Submission.FIRST)).awaitArrival();
        request.getAsyncContext().setTimeout(1);
      }
    }
  }
}
