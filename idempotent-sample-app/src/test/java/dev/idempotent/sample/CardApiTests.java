package dev.idempotent.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.idempotent.sample.ShopClient.Answer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class CardApiTests {
  private final Payer payer = new Payer(TestShop.shared().client());

  @ParameterizedTest
  @CsvSource({
    "BEFORE_OPEN,   0, open open charge close",
    "BEFORE_CHARGE, 0, open charge charge close",
    "AFTER_CHARGE,  1, open charge charge close",
    "BEFORE_CLOSE,  1, open charge close close"
  })
  void aRetryRunsOnlyWhatIsLeftAndChargesOnce(String point, int chargesAtTheBreak, String work) {
    payer.breakAt(point);
    assertThat(payer.books("ledger", "amount")).hasSize(chargesAtTheBreak);

    Answer paid = payer.pay(1900);

    payer.assertPaidOnce(paid);
    assertThat(payer.pay(1900)).isEqualTo(paid);
    assertThat(payer.books("work", "step")).containsExactly(work.split(" "));
  }

  @Test
  void anotherAmountCannotFinishAPaymentThatWasCharged() {
    payer.breakAt("AFTER_CHARGE");

    assertThat(payer.pay(2500).code()).isEqualTo("key_reused");
    payer.assertPaidOnce(payer.pay(1900));
  }

  @Test
  void theReceiptOutlivesRedissKeys() {
    Answer paid = payer.pay(1900);
    TestShop.loseKeys("*" + payer.userId);

    assertThat(payer.pay(1900)).isEqualTo(paid);
    payer.assertPaidOnce(paid);
  }

  @Test
  void aDeclinedCardClosesThePayment() {
    assertThat(payer.pay(10_001).body().path("status").asString()).isEqualTo("DECLINED");
    assertThat(payer.books("payments", "status")).containsExactly("DECLINED");
  }

  @Test
  void anInvalidAmountOpensNothing() {
    assertThat(payer.pay(0).detail()).startsWith("amount:");
    assertThat(payer.books("payments", "status")).isEmpty();
  }

  @Test
  @Tag("long")
  void recoveryFinishesWhatWasLeftAndAClientThatReturnsGetsItsReceipt() {
    try (TestShop shop = TestShop.start()) {
      for (String point : List.of("BEFORE_CHARGE", "AFTER_CHARGE", "BEFORE_CLOSE")) {
        Payer gone = new Payer(shop.client());
        gone.breakAt(point);

        await()
            .atMost(Duration.ofMinutes(1))
            .until(() -> gone.books("payments", "status").contains("PAID"));

        assertThat(gone.books("work", "byRecovery")).endsWith("true");
        gone.assertPaidOnce(await().until(() -> gone.pay(1900), answer -> answer.status() != 409));
      }
    }
  }

  /** A customer with one payment to make, whose key is the customer's name. */
  private record Payer(ShopClient shop, String userId) {
    Payer(ShopClient shop) {
      this(shop, UUID.randomUUID().toString());
    }

    Answer pay(long amount) {
      var body = Map.of("userId", userId, "amount", amount);
      return shop.send("POST", "/api/card-payments", body, "Idempotency-Key", userId).join();
    }

    void breakAt(String point) {
      shop.post("/demo/cards/" + userId + "/breaks/" + point, "");
      assertThat(pay(1900).code()).isEqualTo("broken_on_purpose");
    }

    List<String> books(String book, String field) {
      return shop.get("/demo/cards/" + userId).path(book).findValues(field).stream()
          .map(JsonNode::asString)
          .toList();
    }

    void assertPaidOnce(Answer answer) {
      assertThat(answer.status()).isEqualTo(200);
      assertThat(books("ledger", "id")).containsExactly(answer.body().path("chargeId").asString());
      assertThat(books("ledger", "amount")).containsExactly("1900");
      assertThat(books("payments", "status")).containsExactly("PAID");
    }
  }
}
