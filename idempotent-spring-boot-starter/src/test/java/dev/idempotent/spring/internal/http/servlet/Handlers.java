package dev.idempotent.spring.internal.http.servlet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.idempotent.Idempotent;
import dev.idempotent.spring.web.IdempotencyKey;
import dev.idempotent.spring.web.SubmitToken;
import dev.idempotent.spring.web.SubmitTokens;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.PageImpl;
import org.springframework.data.domain.PageRequest;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.util.DigestUtils;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import org.springframework.web.multipart.MultipartFile;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.View;

@RestController
class Handlers {

  static String key() {
    return String.valueOf(
        ((ServletRequestAttributes) RequestContextHolder.currentRequestAttributes())
            .getRequest()
            .getHeader("Idempotency-Key"));
  }

  private static String work() {
    return Till.work(key());
  }

  static byte[] noise(int size) {
    byte[] bytes = new byte[size];
    new Random(size).nextBytes(bytes);
    return bytes;
  }

  @RequestMapping({"/orders", "/orders/{shop}"})
  @PreAuthorize("hasRole('CLERK')")
  @IdempotencyKey
  public ResponseEntity<Map<String, String>> order(
      @RequestBody String json, HttpServletResponse response) {
    String id = work();
    response.addCookie(new Cookie("cart", "empty"));
    return ResponseEntity.created(URI.create("/orders/" + id))
        .header("Link", "</a>", "</b>")
        .header("Proxy-Authenticate", "Basic")
        .header("Cache-Control", "max-age=5")
        .body(Map.of("id", id));
  }

  @PostMapping("/page")
  @IdempotencyKey
  public Page<String> page() {
    return new PageImpl<>(List.of(work()), PageRequest.of(0, 1), 9);
  }

  @PostMapping("/primitive")
  @IdempotencyKey
  public int primitive() {
    return work().hashCode();
  }

  @PostMapping("/empty")
  @IdempotencyKey
  public ResponseEntity<Void> empty() {
    return ResponseEntity.noContent().eTag(work()).build();
  }

  @PostMapping("/redirect")
  @IdempotencyKey
  public ModelAndView redirect() {
    return new ModelAndView("redirect:/receipts/" + work());
  }

  @PostMapping("/view")
  @IdempotencyKey
  public ModelAndView view() {
    String id = work();
    View view =
        (model, request, response) -> {
          response.setContentType("text/html;charset=GBK");
          response.setLocale(Locale.CHINA);
          response.getWriter().append("<p>收据 ").append(id).close();
        };
    return new ModelAndView(view);
  }

  @PostMapping("/writer")
  @IdempotencyKey
  public void writer(Writer out) throws IOException {
    out.write(work() + " é");
    out.flush();
  }

  @PostMapping("/late-charset")
  @IdempotencyKey
  public void lateCharset(HttpServletResponse response) throws IOException {
    Writer out = response.getWriter();
    response.setContentType("text/plain;charset=UTF-8");
    out.write(work() + " é");
  }

  @PostMapping("/forward")
  @IdempotencyKey
  public ModelAndView forward() {
    return new ModelAndView("forward:/page");
  }

  @PostMapping("/reason")
  @ResponseStatus(code = HttpStatus.CREATED, reason = "made")
  @IdempotencyKey
  public void reason() {
    work();
  }

  @PostMapping("/bytes/{size}")
  @IdempotencyKey
  public ResponseEntity<byte[]> bytes(@PathVariable int size) {
    work();
    return ResponseEntity.ok().contentType(MediaType.IMAGE_PNG).body(noise(size));
  }

  @PostMapping("/upload")
  @IdempotencyKey
  public String upload(@RequestParam MultipartFile file, @RequestParam String title)
      throws IOException {
    return title + ":" + new String(file.getBytes(), UTF_8) + ":" + work();
  }

  @RequestMapping("/form")
  @IdempotencyKey
  public String form(HttpServletRequest request) {
    return request.getParameter("note") + ":" + work();
  }

  @PostMapping("/raw")
  @IdempotencyKey
  public String raw(HttpServletRequest request) throws IOException {
    return request.getReader().readLine() + ":" + work();
  }

  @PostMapping("/streamed")
  @IdempotencyKey
  public String streamed(InputStream body) throws IOException {
    try (body) {
      return DigestUtils.md5DigestAsHex(body) + ":" + work();
    }
  }

  @PostMapping("/optional")
  @IdempotencyKey(required = false)
  public String optional() {
    return work();
  }

  @PostMapping("/patient")
  @IdempotencyKey(waitFor = "60s")
  public String patient() {
    return work();
  }

  @PostMapping("/brief")
  @IdempotencyKey(name = "brief", ttl = 100, lease = "7s")
  public String brief() {
    return work();
  }

  @PostMapping("/new-token")
  public String newToken() {
    return Till.app().getBean(SubmitTokens.class).issue();
  }

  @PostMapping("/token")
  @IdempotencyKey(replayErrors = true)
  @SubmitToken
  public String token() {
    return work();
  }

  @PostMapping("/stacked")
  @IdempotencyKey
  @Idempotent(key = "#no")
  public String stacked(@RequestParam String no) {
    return work();
  }

  @PostMapping("/fail/{how}")
  @IdempotencyKey(keepOn = SocketTimeoutException.class, releaseIf = "#result == 'later'")
  public Object fail(@PathVariable String how, HttpServletResponse response) throws IOException {
    return end(how, response);
  }

  @PostMapping("/stripe-like/{how}")
  @IdempotencyKey(
      replayErrors = true,
      keepOn = SocketTimeoutException.class,
      releaseIf = "#result == 'later'")
  public Object stripeLike(@PathVariable String how, HttpServletResponse response)
      throws IOException {
    return end(how, response);
  }

  private static Object end(String how, HttpServletResponse response) throws IOException {
    String id = work();
    response.setHeader("X-Attempt", id);
    return switch (how) {
      case "entity" -> ResponseEntity.status(402).body(id);
      case "status" -> {
        response.setStatus(402);
        yield id;
      }
      case "sendError" -> {
        response.sendError(402, id);
        yield null;
      }
      case "handled" -> throw new ArithmeticException(id);
      case "statusException" -> throw new ResponseStatusException(HttpStatus.PAYMENT_REQUIRED, id);
      case "denied" -> throw new AccessDeniedException(id);
      case "timeout" -> throw new IllegalStateException(new SocketTimeoutException());
      case "unwritable" -> new Unwritable();
      case "later" -> "later";
      default -> throw new IllegalStateException(id);
    };
  }

  @ExceptionHandler
  public ResponseEntity<String> declined(ArithmeticException failure) {
    return ResponseEntity.status(402).body(failure.getMessage());
  }

  @PostMapping("/own-async")
  @IdempotencyKey
  public void ownAsync(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    String id = work();
    AsyncContext async = request.startAsync();
    var out = response.getWriter();
    async.start(
        () -> {
          out.write(id);
          async.complete();
        });
  }

  @PostMapping("/plain")
  public void plain(HttpServletRequest request, HttpServletResponse response) throws IOException {
    String streams =
        request.getInputStream().getClass() + " " + response.getOutputStream().getClass();
    response.getOutputStream().println(streams);
    response.flushBuffer();
    work();
  }

  @PostMapping("/v1/charges")
  @IdempotencyKey(replayErrors = true)
  public Map<String, Object> charge(@RequestParam long amount, @RequestParam String description) {
    return Map.of("object", "charge", "id", "ch_" + Till.work(description), "amount", amount);
  }

  public static class Unwritable {
    public String getTotal() {
      throw new IllegalStateException("no session");
    }
  }
}
