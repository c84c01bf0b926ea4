package dev.idempotent.sample.demo;

import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.event.EventListener;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/** Says where the shop is and what to try, once it answers. */
@Component
class Welcome {
  private final Environment environment;
  private final DemoStore store;

  Welcome(Environment environment, DemoStore store) {
    this.environment = environment;
    this.store = store;
  }

  @EventListener(ApplicationReadyEvent.class)
  void print() {
    String url = "http://127.0.0.1:" + environment.getProperty("local.server.port");
    System.out.printf(
        """

        The shop is open at %1$s
        Keys are kept in: %2$s

        Run this twice. The first gives 201, the second 409:

          curl -i %1$s/api/orders -H 'Content-Type: application/json' -d '{"userId":"u1","orderId":"o1","productId":1,"quantity":1}'

        Then see that stock was taken once:

          curl %1$s/api/products/1

        Ctrl-C stops it.
        """,
        url,
        store.kind().equals("memory")
            ? "memory (no Redis: this JVM only, lost on exit)"
            : store.kind());
  }
}
