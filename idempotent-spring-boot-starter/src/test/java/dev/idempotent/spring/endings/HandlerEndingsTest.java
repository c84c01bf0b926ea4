package dev.idempotent.spring.endings;

import static dev.idempotent.OnDuplicate.REPLAY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.Idempotent;
import dev.idempotent.spring.ResultClassifier;
import dev.idempotent.spring.web.IdempotencyKey;
import dev.idempotent.spring.web.NoRepeatSubmit;
import dev.idempotent.spring.web.SubmitToken;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.http.HttpEntity;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.SessionAttributes;
import org.springframework.web.bind.support.SessionStatus;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Less usual ways for a handler to end, alone and under a rule or its class's annotation. */
@ExtendWith(OutputCaptureExtension.class)
class HandlerEndingsTest {

  @AutoClose
  private static final ConfigurableApplicationContext app =
      Apps.onTomcat(
              Api.class,
              Pages.class,
              Covered.class,
              Admin.class,
              Failures.class,
              OwnAttributes.class)
          .properties("idempotent.http.rules[0].paths=/ruled/**")
          .start();

  private final String id = Runs.newId();

  @ParameterizedTest
  @CsvSource({
    "/ruled/optional, 2",
    "/ruled/entity, 2",
    "/ruled/release-if, 2",
    "/ruled/lock, 1",
    "/covered/release-if, 2",
    "/unavailable, 2",
    "/unavailable-unless-said, 1",
    "/unavailable-for-good, 1",
    "/forward, 2"
  })
  void onlyAFailureRunsAgain(String path, int runs) {
    Submission request = new Submission(app, Front.KEY_ON_MVC, path, id);

    request.send();
    request.send();

    assertThat(Runs.count(id)).isEqualTo(runs);
  }

  @Test
  void aClassesAnnotationLeavesTheRetryToItsHandlersReplay() {
    Submission request = new Submission(app, Front.IDEMPOTENT, "/covered/replay", id);

    assertThat(request.send().body()).isEqualTo("run 1");
    assertThat(request.send().body()).isEqualTo("run 1");
  }

  @Test
  void aRedirectIsReplayedAlthoughTheRequestsAttributesWereReplaced() {
    Submission request = new Submission(app, Front.SUBMIT_TOKEN, "/form", id);

    assertThat(request.sendForm().statusCode()).isEqualTo(302);

    assertThat(request.sendForm().headers().firstValue("Idempotent-Replayed")).hasValue("true");
    assertThat(Runs.count(id)).isOne();
  }

  @Test
  void startUpWarnsOfAReplayThatNeedsACompletedSession(CapturedOutput log) {
    Apps.plain(Wizard.class).start().close();

    assertThat(log.getAll()).containsOnlyOnce("finish(SessionStatus) takes a SessionStatus");
  }

  @RestController
  static class Api {
    @PostMapping("/ruled/optional")
    public Optional<String> optional(@RequestParam String id) {
      return Optional.of("failed " + Runs.next(id));
    }

    @PostMapping("/ruled/entity")
    public HttpEntity<String> entity(@RequestParam String id) {
      return new HttpEntity<>("failed " + Runs.next(id));
    }

    @PostMapping("/ruled/release-if")
    @Idempotent(key = "#id", releaseIf = "#result == 1")
    public int releaseIf(@RequestParam String id) {
      return Runs.next(id);
    }

    @PostMapping("/ruled/lock")
    @Idempotent(key = "#id", releaseIf = "true")
    public int lock(@RequestParam String id) {
      return Runs.next(id);
    }

    @PostMapping("/unavailable")
    @ResponseStatus(HttpStatus.SERVICE_UNAVAILABLE)
    @Idempotent(key = "#id")
    public int unavailable(@RequestParam String id) {
      return Runs.next(id);
    }

    @PostMapping("/unavailable-unless-said")
    @ResponseStatus(HttpStatus.SERVICE_UNAVAILABLE)
    @Idempotent(key = "#id")
    public ResponseEntity<Integer> unlessSaid(@RequestParam String id) {
      return ResponseEntity.ok(Runs.next(id));
    }

    @PostMapping("/unavailable-for-good")
    @ResponseStatus(HttpStatus.SERVICE_UNAVAILABLE)
    @IdempotencyKey(replayOn = 503)
    public int forGood(@RequestParam String id) {
      return Runs.next(id);
    }

    @PostMapping("/sorry")
    public ResponseEntity<String> sorry() {
      return ResponseEntity.status(503).body("Try later");
    }
  }

  @RestController
  @NoRepeatSubmit(ttl = 600)
  static class Covered {
    @PostMapping("/covered/replay")
    @Idempotent(key = "#id", onDuplicate = REPLAY)
    public String replay(@RequestParam String id) {
      return "run " + Runs.next(id);
    }

    @PostMapping("/covered/release-if")
    @IdempotencyKey(releaseIf = "#result == 1")
    public int releaseIf(@RequestParam String id) {
      return Runs.next(id);
    }
  }

  @Controller
  static class Pages {
    @PostMapping("/forward")
    @IdempotencyKey
    public String forward(@RequestParam String id) {
      Runs.next(id);
      return "forward:/sorry";
    }

    @PostMapping("/form")
    @SubmitToken(onDuplicate = REPLAY)
    public String form(@RequestParam String id) {
      Runs.next(id);
      return "redirect:/done";
    }
  }

  /** With a proxy for the rule's sake, the application would not start. */
  @RestController
  static class Admin {
    @PostMapping("/admin")
    public void reset() {}

    @EventListener(ContextRefreshedEvent.class)
    @SuppressWarnings("UnusedMethod") // Spring calls it.
    private void warmUp() {}
  }

  @Controller
  @SessionAttributes("cart")
  static class Wizard {
    @PostMapping("/wizard")
    @SubmitToken(onDuplicate = REPLAY)
    public String finish(SessionStatus status) {
      status.setComplete();
      return "redirect:/done";
    }
  }

  static class Failures implements ResultClassifier {
    @Override
    public boolean isFailure(Object result) {
      return result instanceof String text && text.startsWith("failed");
    }
  }

  static class OwnAttributes implements WebMvcConfigurer, HandlerInterceptor {
    @Override
    public void addInterceptors(InterceptorRegistry registry) {
      registry.addInterceptor(this).addPathPatterns("/form");
    }

    @Override
    public boolean preHandle(
        HttpServletRequest request, HttpServletResponse response, Object handler) {
      RequestContextHolder.setRequestAttributes(new ServletRequestAttributes(request));
      return true;
    }
  }
}
