package dev.idempotent.spring.sameness;

import static dev.idempotent.spring.sameness.Sent.form;
import static dev.idempotent.spring.sameness.Sent.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.Idempotent;
import dev.idempotent.spring.testing.TestApp;
import dev.idempotent.spring.web.IdempotencyKey;
import dev.idempotent.spring.web.NoRepeatSubmit;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpSession;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.core.annotation.Order;
import org.springframework.mock.web.DelegatingServletInputStream;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.SessionAttribute;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import org.springframework.web.multipart.MultipartFile;
import org.springframework.web.multipart.MultipartHttpServletRequest;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

class SameRequestOnMvcTest extends SameRequestCases {

  @Override
  TestApp application() {
    return onMvc(Visits.class, Handlers.class, Servlet.class, Rereadable.class);
  }

  @Test
  void anUploadThatTheHandlerTakesFromTheRequestCountsToo() {
    uploadsCountByNameAndContent("/upload/from-request?id=1");
  }

  @Test
  void readingAheadTakesNothingFromTheHandler() {
    assertThat(json("/raw/from-holder", "[1]").to(app)).isEqualTo("[1]");
    assertThat(json("/reread/own-wrapper", "[1]").to(app)).isEqualTo("Rereadable");
  }

  @Test
  void besideBoundFieldsOthersMayDiffer() {
    runs(form("/notified", "no=1&notify_time=1"));

    assertThat(form("/notified", "no=1&notify_time=2").to(app)).isEqualTo(DUPLICATE);
  }

  @Test
  void aKeyThatLastsForMinutesDiffersByTheCartAndThatIsSaid(CapturedOutput log) {
    String cookie =
        json("/cart", "")
            .response(app)
            .headers()
            .firstValue("Set-Cookie")
            .orElseThrow()
            .replaceFirst(";.*", "");

    runs(form("/checkout/keyless", "").with("Cookie", cookie));
    runs(form("/checkout/keyless", "").with("Cookie", cookie));
    assertThat(log)
        .containsOnlyOnce("keyless(List) has no key, and takes an object from the session");
  }

  @Test
  void whatTheSessionHoldsDoesNotCount() {
    String cookie =
        json("/cart", "")
            .response(app)
            .headers()
            .firstValue("Set-Cookie")
            .orElseThrow()
            .replaceFirst(";.*", "");
    runs(form("/checkout", "").with("Cookie", cookie));

    assertThat(form("/checkout", "").with("Cookie", cookie).to(app)).isEqualTo(DUPLICATE);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/reread/guarded", "/reread/reader", "/reread/unguarded"})
  void aBodyThatAFilterMakesRereadableCanBeReadAgain(String path) {
    assertThat(json(path, "[1]").with("Idempotency-Key", "k").to(app)).isEqualTo("[1] [1]");
    assertThat(json(path, "[2]").with("Idempotency-Key", "k").to(app))
        .isEqualTo(path.endsWith("unguarded") ? "[2] [2]" : "key_reused");
  }

  @RestController
  static class Servlet {
    @PostMapping("/upload")
    @NoRepeatSubmit(ttl = 30)
    public String upload(@RequestParam MultipartFile file) {
      return run();
    }

    @PostMapping("/upload/from-request")
    @NoRepeatSubmit(ttl = 30)
    public String uploadFromRequest(@RequestParam int id, MultipartHttpServletRequest request) {
      return run();
    }

    @PostMapping("/raw/form")
    @NoRepeatSubmit(ttl = 30)
    public String rawForm(HttpServletRequest request) throws IOException {
      return raw(request);
    }

    @PostMapping("/raw/from-holder")
    @NoRepeatSubmit(ttl = 30)
    public String fromHolder(HttpServletRequest unused) throws IOException {
      return raw(
          ((ServletRequestAttributes) RequestContextHolder.currentRequestAttributes())
              .getRequest());
    }

    @PostMapping("/reread/own-wrapper")
    @NoRepeatSubmit(ttl = 30)
    public String ownWrapper(HttpServletRequest request) {
      return request.getClass().getEnclosingClass().getSimpleName();
    }

    @PostMapping("/notified")
    @Idempotent
    public String notified(@RequestParam String no, HttpServletRequest forItsAddress) {
      return run();
    }

    @PostMapping("/checkout/keyless")
    @Idempotent
    public String keyless(@SessionAttribute List<String> cart) {
      cart.add("more");
      return run();
    }

    @PostMapping("/raw")
    @NoRepeatSubmit(ttl = 30)
    public String raw(HttpServletRequest request) throws IOException {
      return new String(request.getInputStream().readAllBytes(), UTF_8);
    }

    @PostMapping("/cart")
    public void fill(HttpSession session) {
      session.setAttribute("cart", new ArrayList<>(List.of("tea")));
    }

    @PostMapping("/checkout")
    @NoRepeatSubmit(ttl = 30)
    public String checkout(@SessionAttribute List<String> cart) {
      cart.clear();
      return run();
    }

    @PostMapping("/reread/guarded")
    @IdempotencyKey
    public String guarded(@RequestBody String body, HttpServletRequest request) {
      return request.getAttribute("seen") + " " + body;
    }

    @PostMapping("/reread/reader")
    @IdempotencyKey
    public String reader(HttpServletRequest request) throws IOException {
      return request.getAttribute("seen") + " " + request.getReader().readLine();
    }

    @PostMapping("/reread/unguarded")
    public String unguarded(@RequestBody String body, HttpServletRequest request) {
      return guarded(body, request);
    }
  }

  /** A filter that keeps the body, and an interceptor that reads it before the handler does. */
  @Order(0)
  static class Rereadable implements jakarta.servlet.Filter, WebMvcConfigurer, HandlerInterceptor {
    @Override
    public void doFilter(ServletRequest in, ServletResponse out, FilterChain chain)
        throws IOException, ServletException {
      HttpServletRequest request = (HttpServletRequest) in;
      if (!request.getRequestURI().startsWith("/reread")) {
        chain.doFilter(in, out);
        return;
      }
      byte[] body = request.getInputStream().readAllBytes();
      chain.doFilter(
          new HttpServletRequestWrapper(request) {
            @Override
            public ServletInputStream getInputStream() {
              return new DelegatingServletInputStream(new ByteArrayInputStream(body));
            }

            @Override
            public BufferedReader getReader() {
              return new BufferedReader(new InputStreamReader(getInputStream(), UTF_8));
            }
          },
          out);
    }

    @Override
    public void addInterceptors(InterceptorRegistry registry) {
      registry.addInterceptor(this).addPathPatterns("/reread/**");
    }

    @Override
    public boolean preHandle(
        HttpServletRequest request, HttpServletResponse response, Object handler)
        throws IOException {
      request.setAttribute("seen", request.getReader().readLine());
      return true;
    }
  }
}
