package dev.idempotent.spring.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.idempotent.DuplicateRequestException;
import dev.idempotent.spring.testing.Http;
import dev.idempotent.spring.testing.TestApp;
import java.net.http.HttpResponse;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.simple.JdbcClient;

/** The classes of this package stand whole in the manual, and do what it says of them. */
class ExamplesTest {

  private static ConfigurableApplicationContext app;
  private static JdbcClient jdbc;
  private static Http http;

  @BeforeAll
  static void start() {
    app =
        TestApp.of(
                Refunds.class,
                PointsListener.class,
                Invoices.class,
                PaymentController.class,
                PostController.class)
            .withMvc()
            .withJdbc()
            .properties("server.shutdown=immediate", "idempotent.token.endpoint-enabled=true")
            .start();
    jdbc = app.getBean(JdbcClient.class);
    http = new Http(TestApp.url(app));
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  @Test
  void aRefundIsPaidOnceAlthoughTheStoreLosesItsKey() {
    jdbc.sql("create table payout (refund_id bigint)").update();
    Refunds refunds = app.getBean(Refunds.class);

    refunds.approve(7);
    assertThat(TestApp.store(app).remove(TestApp.prefix(app) + "approve-refund:7").join()).isTrue();

    assertThatThrownBy(() -> refunds.approve(7)).isInstanceOf(DuplicateRequestException.class);
    assertThat(jdbc.sql("select * from payout").query(Long.class).list()).containsExactly(7L);
  }

  @Test
  void theListenerSkipsADuplicate() {
    jdbc.sql("create table points (order_no varchar(9))").update();

    app.getBean(PointsListener.class).award("A-1");
    app.getBean(PointsListener.class).award("A-1");

    assertThat(jdbc.sql("select * from points").query(String.class).list()).containsExactly("A-1");
  }

  @Test
  void anInvoiceIsSentOnce() {
    Invoices invoices = app.getBean(Invoices.class);
    AtomicInteger sent = new AtomicInteger();

    assertThat(invoices.sendOnce("1", sent::incrementAndGet)).isTrue();
    assertThat(invoices.sendOnce("1", sent::incrementAndGet)).isFalse();
    assertThat(sent).hasValue(1);
  }

  @Test
  void aRetriedPaymentGetsTheFirstReceipt() {
    HttpResponse<String> first = http.post("/payments?cents=500", "", "Idempotency-Key", "a1");
    HttpResponse<String> retry = http.post("/payments?cents=500", "", "Idempotency-Key", "a1");

    assertThat(retry.body()).contains("\"cents\":500").isEqualTo(first.body());
    assertThat(retry.headers().firstValue("Idempotent-Replayed")).hasValue("true");
  }

  @Test
  void aRepeatedCommentIsRefusedAndALoneDraftIsSaved() {
    assertThat(http.post("/comments?text=a", "").statusCode()).isEqualTo(200);
    assertThat(http.post("/comments?text=a", "").statusCode()).isEqualTo(409);
    assertThat(http.post("/drafts?id=1&text=a", "").statusCode()).isEqualTo(200);
  }

  @Test
  void aSecondSubmitGetsTheFirstRedirect() {
    String token = http.post("/idempotent/tokens", "").body().split("\"", -1)[3];

    assertThat(http.post("/posts?text=a", "", "Submit-Token", token).statusCode()).isEqualTo(302);
    HttpResponse<String> second = http.post("/posts?text=a", "", "Submit-Token", token);

    assertThat(second.statusCode()).isEqualTo(302);
    assertThat(second.headers().firstValue("Idempotent-Replayed")).hasValue("true");
  }
}
