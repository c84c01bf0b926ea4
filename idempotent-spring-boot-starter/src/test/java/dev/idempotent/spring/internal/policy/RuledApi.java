package dev.idempotent.spring.internal.policy;

import dev.idempotent.spring.web.IdempotencyKey;
import dev.idempotent.spring.web.NoRepeatSubmit;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.context.annotation.Import;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.ResponseEntity;
import org.springframework.security.access.prepost.PostAuthorize;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import reactor.core.publisher.Mono;

/** The controllers that {@code rules.yml} meets on both stacks. Each run has a new number. */
@Import({
  RuledApi.Owners.class,
  RuledApi.Pets.class,
  RuledApi.Vets.class,
  RuledApi.Mixed.class,
  RuledApi.Charges.class,
  RuledApi.Prefixed.class,
  RuledApi.Carts.class,
  RuledApi.Likes.class,
  RuledApi.WithFinalHandler.class,
  RuledApi.FinalClass.class,
  RuledApi.ReadOnly.class
})
class RuledApi {
  static final AtomicInteger RUNS = new AtomicInteger();

  static Mono<String> run() {
    return Mono.fromSupplier(() -> "run " + RUNS.incrementAndGet());
  }

  /** As OpenAPI Generator writes it. */
  interface OwnersApi {
    @RequestMapping(method = RequestMethod.POST, value = "/owners")
    default Mono<String> add(@RequestBody String owner) {
      return Mono.just("not implemented");
    }

    @RequestMapping(method = RequestMethod.POST, value = "/owners/{id}/pets")
    Mono<String> add(@PathVariable int id, @RequestBody String pet);

    @DeleteMapping("/owners/{id}")
    Mono<String> delete(@PathVariable int id);
  }

  @RestController
  @RequestMapping("v1")
  static class Owners implements OwnersApi {
    @Override
    public Mono<String> add(String owner) {
      return run();
    }

    @Override
    public Mono<String> add(int id, String pet) {
      return run();
    }

    @Override
    public Mono<String> delete(int id) {
      return run();
    }
  }

  abstract static class Crud<T> {
    @PostMapping
    public Mono<String> create(@RequestBody T body) {
      return run();
    }
  }

  @RestController
  @RequestMapping("/v1${pets.path}")
  static class Pets extends Crud<String> {}

  @RestController
  @RequestMapping("/v1/vets")
  static class Vets extends Crud<String> {
    @Override
    public Mono<String> create(String body) {
      return run();
    }
  }

  @RestController
  static class Mixed {
    @RequestMapping({"/v1/any", "/old/any", "/v1/optional/any"})
    public Mono<String> any() {
      return run();
    }

    @PostMapping({"/v1/search", "/v1/things/{kind}"})
    public Mono<String> things() {
      return run();
    }

    @PostMapping("/v1/own")
    @IdempotencyKey(required = false)
    public Mono<String> own() {
      return run();
    }

    @PostMapping("/v1/off")
    @IdempotencyKey(name = "switched-off")
    public Mono<String> off() {
      return run();
    }

    @PostMapping("/v1/checked-later")
    @PostAuthorize("true")
    public Mono<String> checkedLater() {
      return run();
    }
  }

  @RestController
  static class Charges {
    @PostMapping("/v1/charges/returned/{status}")
    public Mono<ResponseEntity<String>> returned(@PathVariable int status) {
      return run().map(ResponseEntity.status(status)::body);
    }

    @PostMapping("/v1/charges/handled/{status}")
    public Mono<String> handled(@PathVariable int status) {
      return run().flatMap(run -> Mono.error(new Declined(status)));
    }

    @PostMapping("/v1/charges/unhandled/{status}")
    public Mono<String> unhandled(@PathVariable int status) {
      RUNS.incrementAndGet();
      throw new ResponseStatusException(HttpStatusCode.valueOf(status));
    }

    @PostMapping("/annotated/{status}")
    @IdempotencyKey(
        replayOn = {402, 410},
        releaseIf = "#status == 410")
    public Mono<ResponseEntity<String>> annotated(@PathVariable int status) {
      return returned(status);
    }

    @ExceptionHandler
    public ResponseEntity<String> declined(Declined declined) {
      return ResponseEntity.status(declined.status).body("declined " + RUNS.get());
    }
  }

  static class Declined extends RuntimeException {
    private static final long serialVersionUID = 1L;
    final int status;

    Declined(int status) {
      this.status = status;
    }
  }

  /** Gets {@code /v1} from {@code configurePathMatch}. */
  @RestController
  static class Prefixed {
    @PostMapping("/prefixed")
    public Mono<String> prefixed() {
      return run();
    }
  }

  @IdempotencyKey(required = false, ttl = 7)
  interface CartsApi {}

  @RestController
  static class Carts implements CartsApi {
    @RequestMapping("/v1/carts")
    public Mono<String> any() {
      return run();
    }

    @PostMapping("/carts/strict")
    @IdempotencyKey
    public Mono<String> strict() {
      return run();
    }
  }

  @Retention(RetentionPolicy.RUNTIME)
  @RestController
  @NoRepeatSubmit(ttl = 1, timeUnit = TimeUnit.HOURS)
  @interface FormController {}

  @FormController
  static class Likes {
    @RequestMapping("/likes/{id}")
    public Mono<String> like(@PathVariable String id) {
      return run();
    }
  }

  @RestController
  static class WithFinalHandler {
    private final List<Mono<String>> state = List.of(run());

    @PostMapping("/v1/final")
    public final Mono<String> closed() {
      return state.get(0);
    }

    @PostMapping("/v1/private")
    @SuppressWarnings("UnusedMethod")
    private Mono<String> hidden() {
      return state.get(0);
    }

    @PostMapping("/v1/beside-final")
    public Mono<String> beside() {
      return state.get(0);
    }
  }

  @RestController
  static final class FinalClass {
    @PostMapping("/v1/final-class")
    public Mono<String> post() {
      return run();
    }
  }

  @RestController
  @NoRepeatSubmit
  static class ReadOnly {
    @RequestMapping(path = "/read-only", method = RequestMethod.PUT)
    public Mono<String> put() {
      return run();
    }
  }
}
