package dev.idempotent.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.idempotent.sample.order.OrderPlaced;
import dev.idempotent.servers.RabbitServer;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.rabbit.core.RabbitTemplate;

class OrderEventsTests {
  @Test
  void anEventDeliveredThreeTimesEarnsItsPointsOnce() {
    RabbitServer rabbit = RabbitServer.shared();
    try (TestShop running =
        TestShop.start(
            "--spring.profiles.active=rabbitmq",
            "--spring.rabbitmq.addresses=" + rabbit.host() + ":" + rabbit.port())) {
      ShopClient shop = running.client();
      ShopClient.Customer customer = shop.newCustomer();
      Callable<Integer> points =
          () -> shop.get("/api/points/" + customer.userId()).path("points").asInt();

      shop.post("/api/orders", customer.order("A1", 1));
      await().atMost(Duration.ofMinutes(1)).until(points, earned -> earned == 19);
      RabbitTemplate template = running.context().getBean(RabbitTemplate.class);
      // One channel keeps the order, so the last event's points show that the copies were handled.
      template.invoke(
          channel -> {
            channel.convertAndSend("shop.orders", new OrderPlaced(customer.userId(), "A1", 19_00));
            channel.convertAndSend("shop.orders", new OrderPlaced(customer.userId(), "A1", 19_00));
            channel.convertAndSend("shop.orders", new OrderPlaced(customer.userId(), "A2", 100_00));
            return null;
          });

      assertThat(await().atMost(Duration.ofMinutes(1)).until(points, earned -> earned > 100))
          .isEqualTo(119);
    }
  }
}
