package dev.idempotent.spring.endings;

import dev.idempotent.spring.testing.TestApp;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.boot.WebApplicationType;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.transaction.annotation.EnableTransactionManagement;

/** Applications on the memory store, which need no server but their own. */
final class Apps {

  /** The annotations that a handler can have. */
  static final List<Front> ON_MVC =
      List.of(Front.IDEMPOTENT, Front.NO_REPEAT_SUBMIT, Front.SUBMIT_TOKEN, Front.KEY_ON_MVC);

  static final List<Front> ON_WEBFLUX =
      List.of(Front.IDEMPOTENT, Front.NO_REPEAT_SUBMIT, Front.KEY_ON_WEBFLUX);

  private Apps() {}

  static TestApp plain(Class<?>... beans) {
    return TestApp.of(beans)
        .withoutRedis()
        .properties(
            "idempotent.store=memory",
            "idempotent.ttl=10m",
            "server.shutdown=immediate",
            "spring.lifecycle.timeout-per-shutdown-phase=1s");
  }

  static TestApp onTomcat(Class<?>... beans) {
    return plain(beans).withMvc().properties("idempotent.token.endpoint-enabled=true");
  }

  static TestApp onNetty(Class<?>... beans) {
    return plain(beans)
        .web(WebApplicationType.REACTIVE)
        .properties("spring.reactor.netty.shutdown-quiet-period=0")
        .with(
            "NettyReactiveWebServer",
            "HttpHandler",
            "WebFlux",
            "ErrorWebFlux",
            "Codecs",
            "Jackson");
  }

  /** Starts Tomcat with these handlers under each annotation; see {@link Submission#to}. */
  static ConfigurableApplicationContext servingOnTomcat(Class<?> handlers, Class<?>... others) {
    return onTomcat(controllers(handlers, ON_MVC, others)).start();
  }

  static ConfigurableApplicationContext servingOnNetty(Class<?> handlers, Class<?>... others) {
    return onNetty(controllers(handlers, ON_WEBFLUX, others)).start();
  }

  private static Class<?>[] controllers(Class<?> handlers, List<Front> fronts, Class<?>[] others) {
    return Stream.concat(
            fronts.stream().map(front -> GuardedBeans.controller(handlers, front)),
            Arrays.stream(others))
        .toArray(Class<?>[]::new);
  }

  /**
   * Returns the configuration that puts transactions inside the guard, or at order 0 outside it.
   */
  static Class<?> transactions(boolean atOrder0) {
    return atOrder0 ? TransactionsOutside.class : TransactionsInside.class;
  }

  @EnableTransactionManagement
  static class TransactionsInside {}

  @EnableTransactionManagement(order = 0)
  static class TransactionsOutside {}
}
