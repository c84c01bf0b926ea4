package dev.idempotent.sample;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.sample.ShopClient.Answer;
import dev.idempotent.sample.ShopClient.Customer;
import dev.idempotent.sample.order.NewOrder;
import dev.idempotent.sample.order.OrderStatus;
import dev.idempotent.sample.order.Orders;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OrderApiTests {
  private final ShopClient shop = TestShop.shared().client();
  private final Customer customer = shop.newCustomer();

  @Test
  void twentyCopiesOfOneOrderTakeStockOnce() {
    List<Answer> answers = atOnce(20, n -> customer.order("A1", 1));

    assertThat(answers).filteredOn(answer -> answer.status() == 201).hasSize(1);
    assertThat(answers).filteredOn(answer -> answer.status() == 409).hasSize(19);
    assertThat(shop.stock(customer)).isEqualTo(19);
  }

  @Test
  void differentOrdersAllGoThroughUntilTheStockIsGone() {
    List<Answer> answers = atOnce(25, n -> customer.order("A" + n, 1));

    assertThat(answers).filteredOn(answer -> answer.status() == 201).hasSize(20);
    assertThat(answers).filteredOn(answer -> answer.code().equals("out_of_stock")).hasSize(5);
    assertThat(shop.stock(customer)).isZero();
  }

  @Test
  void anOrderRefusedForLackOfStockCanBeTriedAgain() {
    assertThat(shop.post("/api/orders", customer.order("A1", 21)).status()).isEqualTo(422);
    assertThat(shop.post("/api/orders", customer.order("A1", 20)).status()).isEqualTo(201);
  }

  @Test
  void theUniqueIndexRefusesADuplicateWhoseKeyIsLost() {
    shop.post("/api/orders", customer.order("A1", 20));
    TestShop.loseKeys("place-order:" + customer.userId() + ":A1");

    Answer again = shop.post("/api/orders", customer.order("A1", 20));

    assertThat(again.status()).isEqualTo(409);
    assertThat(again.code()).isEqualTo("duplicate_request");
  }

  @Test
  void anOrderNumberMayBeAnyText() {
    Map<String, Object> order = customer.order("订单 {1}:'🍵'\n", 1);

    assertThat(shop.post("/api/orders", order).body().path("orderId").asString())
        .isEqualTo(order.get("orderId"));
    assertThat(shop.post("/api/orders", order).status()).isEqualTo(409);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      {"userId":"u","productId":1,"quantity":1}                 | key_missing     | orderId
      {"userId":"u","orderId":"","productId":1,"quantity":1}    | invalid_request | orderId
      {"userId":"u","orderId":"o","productId":1,"quantity":-1}  | invalid_request | quantity
      {"userId":"u","orderId":"o","productId":1,"quantity":1.5} | invalid_request | quantity
      {"userId":"u","orderId":"o","quantity":1}                 | invalid_request | productId
      not json                                                  | invalid_request | body
      """)
  void aBadOrderIsRefusedWithItsCause(String body, String code, String cause) {
    Answer answer = shop.post("/api/orders", body);

    assertThat(answer.status()).isEqualTo(400);
    assertThat(answer.code()).isEqualTo(code);
    assertThat(answer.detail()).contains(cause);
    assertThat(shop.get("/api/orders?userId=u")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "'', PAID CANCELLED",
    "CANCELLED, ''",
    "PAID, SHIPPED REFUNDED",
    "PAID REFUNDED, ''",
    "PAID SHIPPED, COMPLETED RETURNED",
    "PAID SHIPPED COMPLETED, ''",
    "PAID SHIPPED RETURNED, ''"
  })
  void anOrderMovesOnlyAlongTheStateMachine(String history, String allowed) {
    Orders orders = TestShop.shared().context().getBean(Orders.class);

    List<OrderStatus> reached = new ArrayList<>();
    for (OrderStatus next : OrderStatus.values()) {
      long id = orders.place(NewOrder.numbered(customer.userId(), customer.productId(), 1)).id();
      statuses(history).forEach(status -> assertThat(orders.advance(id, status)).isTrue());
      if (orders.advance(id, next)) {
        reached.add(orders.require(id).status());
      }
    }

    assertThat(reached).isEqualTo(statuses(allowed));
  }

  @Test
  void anIllegalMoveIsAConflictThatNamesBothStates() {
    long id = shop.post("/api/orders", customer.order("A1", 1)).body().path("id").asLong();

    Answer answer =
        shop.send("PUT", "/api/orders/" + id + "/status", Map.of("status", "SHIPPED")).join();

    assertThat(answer.status()).isEqualTo(409);
    assertThat(answer.detail()).isEqualTo("An order that is PENDING_PAY cannot become SHIPPED.");
  }

  private static List<OrderStatus> statuses(String names) {
    return Stream.of(names.split(" "))
        .filter(name -> !name.isEmpty())
        .map(OrderStatus::valueOf)
        .toList();
  }

  private List<Answer> atOnce(int count, IntFunction<Object> order) {
    var sent =
        IntStream.range(0, count)
            .mapToObj(n -> shop.send("POST", "/api/orders", order.apply(n)))
            .toList();
    return sent.stream().map(CompletableFuture::join).toList();
  }
}
