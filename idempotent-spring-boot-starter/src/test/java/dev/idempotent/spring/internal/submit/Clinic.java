package dev.idempotent.spring.internal.submit;

import static dev.idempotent.OnDuplicate.REPLAY;

import dev.idempotent.spring.testing.Gate;
import dev.idempotent.spring.testing.Http;
import dev.idempotent.spring.testing.TestApp;
import dev.idempotent.spring.web.SubmitToken;
import dev.idempotent.spring.web.SubmitTokens;
import dev.idempotent.store.Change;
import dev.idempotent.store.Entry;
import dev.idempotent.store.IdempotencyStore;
import dev.idempotent.store.InMemoryIdempotencyStore;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpSession;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configuration.EnableWebSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.validation.BindingResult;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseBody;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;
import org.springframework.web.servlet.view.RedirectView;

/** An application of server-rendered forms, under a context path, that the tests share. */
final class Clinic {

  static final String FORM = "application/x-www-form-urlencoded";
  static final AtomicInteger RUNS = new AtomicInteger();
  static final WatchedStore STORE = new WatchedStore();
  static final ConfigurableApplicationContext APP =
      TestApp.of(Setup.class, Pages.class)
          .withoutRedis()
          .withMvc()
          .with("Thymeleaf", "Security", "SecurityFilter", "ServletWebSecurity")
          .properties(
              "idempotent.store=memory",
              "idempotent.token.auto-field=true",
              "server.servlet.context-path=/clinic",
              "spring.mvc.hiddenmethod.filter.enabled=true",
              "spring.thymeleaf.prefix=classpath:/forms/")
          .start();
  static final Http HTTP = new Http(TestApp.url(APP) + "/clinic");

  static volatile Gate gate = new Gate();

  private Clinic() {}

  static String token() {
    return HTTP.get("/token").body();
  }

  static String tokenIn(HttpResponse<String> page) {
    return Pattern.compile("name=\"_submitToken\" value=\"([^\"]+)")
        .matcher(page.body())
        .results()
        .findFirst()
        .orElseThrow()
        .group(1);
  }

  static HttpResponse<String> submit(String path, String token, String fields, String cookie) {
    return submitAsync(path, token, fields, cookie).join();
  }

  static CompletableFuture<HttpResponse<String>> submitAsync(
      String path, String token, String fields, String cookie) {
    return HTTP.postAsync(
        path,
        "_submitToken=" + token + "&" + fields,
        "Content-Type",
        FORM,
        "Accept",
        "text/html,*/*;q=0.8",
        "Cookie",
        cookie);
  }

  @EnableWebSecurity
  static class Setup {
    /** Pages get the CSRF field. Submits need none, so that they can come without a session. */
    @Bean
    SecurityFilterChain security(HttpSecurity http) throws Exception {
      return http.csrf(csrf -> csrf.ignoringRequestMatchers("/**"))
          .sessionManagement(sessions -> sessions.enableSessionUrlRewriting(true))
          .build();
    }

    @Bean
    IdempotencyStore store() {
      return STORE;
    }
  }

  record Visit(String pet) {}

  @Controller
  static class Pages {
    private final SubmitTokens tokens;

    Pages(SubmitTokens tokens) {
      this.tokens = tokens;
    }

    @GetMapping("/token")
    @ResponseBody
    String token() {
      return tokens.issue();
    }

    @GetMapping("/session")
    @ResponseBody
    void session(HttpSession session) {}

    @GetMapping({"/visits", "/owners/{id}"})
    @ResponseBody
    String flash(Model model) {
      return new TreeMap<>(model.asMap()).toString();
    }

    @GetMapping({"/owners/{id}/edit", "/any-form"})
    String anyForm(
        @RequestParam(required = false) String action,
        @RequestParam(defaultValue = "post") String method,
        Model model) {
      model.addAttribute("action", action).addAttribute("method", method);
      return "any-form";
    }

    @GetMapping("/forwarded")
    String forwarded() {
      return "forward:/owners/7/edit";
    }

    @GetMapping("/by-hand")
    String byHand() {
      return "by-hand";
    }

    @GetMapping("/recovering")
    String recovering() {
      throw new UnsupportedOperationException();
    }

    @ExceptionHandler(UnsupportedOperationException.class)
    String recover() {
      return "by-hand";
    }

    @GetMapping("/broken")
    String broken() {
      throw new IllegalStateException("The password is secret");
    }

    @SubmitToken(onDuplicate = REPLAY)
    @PostMapping("/visits")
    String book(Visit visit, BindingResult errors, RedirectAttributes redirect) {
      int run = RUNS.incrementAndGet();
      if (visit.pet().startsWith("slow")) {
        gate.pass();
      }
      if (visit.pet().endsWith("invalid")) {
        errors.reject("unknown");
        return "visit";
      }
      redirect.addFlashAttribute("message", "Booked").addFlashAttribute("ids", List.of(1, 2L));
      if (visit.pet().equals("dated")) {
        redirect.addFlashAttribute("on", LocalDate.EPOCH);
      }
      return visit.pet().equals("again") ? "redirect:/visits" : "redirect:/owners/" + run;
    }

    @SubmitToken(onDuplicate = REPLAY)
    @PostMapping("/owners/{id}/edit")
    Object edit(
        @PathVariable int id,
        @RequestParam String by,
        RedirectAttributes redirect,
        HttpSession session) {
      RUNS.incrementAndGet();
      return switch (by) {
        case "path" -> "redirect:/owners/{id}";
        case "attributes" -> {
          redirect.addAttribute("other", 8).addAttribute("q", "a&b");
          yield "redirect:/owners/{other}";
        }
        case "model" -> new ModelAndView("redirect:/owners/{other}", Map.of("other", 9));
        case "view" -> new RedirectView("/owners/{id}", true, false);
        case "entity" ->
            ResponseEntity.status(HttpStatus.SEE_OTHER).location(URI.create("../" + id)).build();
        case "session" -> {
          session.setAttribute("owner", id);
          yield "redirect:/owners/{id}";
        }
        case "no-template" -> "no-such-template";
        case "json" -> ResponseEntity.created(URI.create("/owners/7")).body(Map.of("id", id));
        default -> throw new IllegalStateException(by);
      };
    }

    @SubmitToken(onDuplicate = REPLAY)
    @PostMapping("/thanks")
    String thanks() {
      RUNS.incrementAndGet();
      return "visit";
    }

    @SubmitToken(onDuplicate = REPLAY)
    @PostMapping("/direct")
    void direct(HttpServletResponse response) throws IOException {
      response.sendRedirect("https://pay.example/" + RUNS.incrementAndGet());
    }

    @SubmitToken
    @PostMapping("/pets/{name}")
    @ResponseBody
    void refusing() {}

    @PostMapping("/pets/search")
    @ResponseBody
    void search() {}

    @SubmitToken
    @DeleteMapping("/vets/{id}")
    @ResponseBody
    void delete() {}
  }

  /** Lists the keys that are read, and can be switched off. */
  static final class WatchedStore implements IdempotencyStore {
    final Queue<String> reads = new ConcurrentLinkedQueue<>();
    volatile boolean down;
    private final IdempotencyStore store = new InMemoryIdempotencyStore();

    @Override
    public CompletableFuture<Optional<Entry>> claim(String key, long owner, Duration hold) {
      return unlessDown(() -> store.claim(key, owner, hold));
    }

    @Override
    public CompletableFuture<Boolean> update(Change change) {
      return unlessDown(() -> store.update(change));
    }

    @Override
    public CompletableFuture<Optional<Entry>> find(String key) {
      // After a failure the guard probes the store on its own timer, with numbered keys.
      if (!key.matches(".*#\\d+")) {
        reads.add(key);
      }
      return unlessDown(() -> store.find(key));
    }

    @Override
    public CompletableFuture<Boolean> remove(String key) {
      return unlessDown(() -> store.remove(key));
    }

    private <T> CompletableFuture<T> unlessDown(Supplier<CompletableFuture<T>> operation) {
      return down ? CompletableFuture.failedFuture(new IOException("down")) : operation.get();
    }
  }
}
