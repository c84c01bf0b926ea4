package dev.idempotent.spring.internal.http.problem;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.Idempotent;
import dev.idempotent.spring.testing.Http;
import dev.idempotent.spring.testing.TestApp;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.boot.web.error.ErrorAttributeOptions;
import org.springframework.boot.webflux.error.DefaultErrorAttributes;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.function.server.ServerRequest;
import reactor.core.publisher.Mono;

/** WebFlux's error page, beside an application's own {@code ErrorAttributes}. */
@ExtendWith(OutputCaptureExtension.class)
class ErrorPageTest {

  private static final String[] BROWSER = {"Accept", "text/html"};

  @Test
  void ourMessageIsAddedAsTextUnlessTheApplicationHasOne() {
    try (ConfigurableApplicationContext app =
        TestApp.of(Orders.class, OwnAttributes.class)
            .withoutRedis()
            .properties("idempotent.store=memory", "server.shutdown=immediate")
            .web(WebApplicationType.REACTIVE)
            .with("NettyReactiveWebServer", "HttpHandler", "WebFlux", "ErrorWebFlux")
            .start()) {
      Http http = new Http(TestApp.url(app));
      http.post("/orders", "");

      assertThat(http.post("/orders", "", BROWSER).body()).contains("&lt;b&gt;Once", "Oh dear");
      assertThat(http.post("/orders?own", "", BROWSER).body())
          .contains("Call us")
          .doesNotContain("Once");
      assertThat(http.post("/broken", "", BROWSER).body())
          .contains("Oh dear")
          .doesNotContain("secret");
      assertThat(app.getBeansOfType(OwnAttributes.class)).hasSize(1);
    }
  }

  @Test
  void aFinalBeanIsLeftAloneWithAWarning(CapturedOutput log) {
    ReactivePageMessage advice = new ReactivePageMessage();
    Object bean = new FinalAttributes();

    advice.postProcessBeforeInitialization(bean, "errors");

    assertThat(advice.postProcessAfterInitialization(bean, "errors")).isSameAs(bean);
    assertThat(log.getAll()).contains("FinalAttributes cannot be proxied");
  }

  @RestController
  static class Orders {
    @PostMapping("/orders")
    @Idempotent(key = "'one'", message = "<b>Once")
    Mono<Void> place() {
      return Mono.empty();
    }

    @PostMapping("/broken")
    void broken() {
      throw new IllegalStateException("The password is secret");
    }
  }

  static class OwnAttributes extends DefaultErrorAttributes {
    @Override
    public Map<String, Object> getErrorAttributes(
        ServerRequest request, ErrorAttributeOptions options) {
      Map<String, Object> attributes = super.getErrorAttributes(request, options);
      attributes.put("error", "Oh dear");
      request.queryParam("own").ifPresent(own -> attributes.put("message", "Call us"));
      return Map.copyOf(attributes);
    }
  }

  static final class FinalAttributes extends DefaultErrorAttributes {}
}
