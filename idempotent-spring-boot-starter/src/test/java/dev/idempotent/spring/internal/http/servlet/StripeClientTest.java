package dev.idempotent.spring.internal.http.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import com.stripe.StripeClient;
import com.stripe.exception.StripeException;
import com.stripe.model.Charge;
import com.stripe.param.ChargeCreateParams;
import dev.idempotent.servers.TcpProxy;
import dev.idempotent.spring.testing.TestApp;
import java.net.URI;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class StripeClientTest {

  @Test
  void stripesOwnClientEndsWithOneChargeAndTheResponseThatWasLost() throws StripeException {
    URI server = URI.create(TestApp.url(Till.app()));
    String order = UUID.randomUUID().toString();
    try (TcpProxy network = TcpProxy.to(server.getHost(), server.getPort())) {
      StripeClient stripe =
          StripeClient.builder()
              .setApiKey("not-a-real-key")
              .setApiBase("http://" + network.host() + ":" + network.port())
              .setMaxNetworkRetries(3)
              .build();
      network.loseNextReply();

      Charge charge =
          stripe
              .v1()
              .charges()
              .create(ChargeCreateParams.builder().setAmount(1999L).setDescription(order).build());

      assertThat(Till.RUNS.get(order)).isOne();
      assertThat(charge.getId()).isEqualTo("ch_" + Till.FIRST_RESULTS.get(order));
      assertThat(charge.getAmount()).isEqualTo(1999);
      assertThat(charge.getLastResponse().headers().firstValue("Idempotent-Replayed"))
          .contains("true");
    }
  }
}
