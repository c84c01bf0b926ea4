package dev.idempotent.sample;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.sample.ShopClient.Customer;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CheckoutPageTests {
  private static final String THANKS = "Thank you for your order";

  private final Browser browser = Browser.shared();
  private final ShopClient shop = TestShop.shared().client();
  private final Customer customer = shop.newCustomer();

  @Test
  void theFormAndTheConfirmationShowTheProductAndItsPrice() {
    open(customer.checkoutPath());
    browser.type("[name=quantity]", "3");
    assertThat(browser.texts(".product > *, output")).containsExactly("Teapot", "19.00", "57.00");

    submitAndAwait("h1", THANKS);

    assertThat(browser.texts(".product > *, .total b")).containsExactly("Teapot", "19.00", "57.00");
  }

  @ParameterizedTest(name = "the first request has ended: {0}")
  @ValueSource(booleans = {false, true})
  void aDoubleClickEndsOnTheConfirmation(boolean slowly) {
    open(customer.checkoutPath());

    // The first click's request is sent, and the browser never shows its response.
    browser.driver.executeScript(
        """
        const form = document.forms[0];
        const body = new URLSearchParams(new FormData(form));
        const first = fetch('/checkout', {method: 'POST', body, keepalive: true});
        Promise.resolve(arguments[0] && first).then(() => form.querySelector('button').click())""",
        slowly);

    browser.awaitText("h1", THANKS);
    assertThat(shop.stock(customer)).isEqualTo(19);
  }

  @ParameterizedTest(name = "cache disabled: {0}")
  @ValueSource(booleans = {false, true})
  void backAndSubmitEndsOnTheFirstOrdersConfirmation(boolean cacheDisabled) {
    browser.devTools("Network.enable", Map.of());
    browser.devTools("Network.setCacheDisabled", Map.of("cacheDisabled", cacheDisabled));
    try {
      open(customer.checkoutPath());
      String token = token();
      submitAndAwait("h1", THANKS);
      String confirmation = browser.driver.getCurrentUrl();

      browser.driver.navigate().back();
      assertThat(!token().equals(token)).as("the form was fetched again").isEqualTo(cacheDisabled);
      submitAndAwait("h1", THANKS);

      assertThat(browser.driver.getCurrentUrl()).startsWith(confirmation);
      assertThat(browser.texts(".orders")).containsExactly("1");
    } finally {
      browser.devTools("Network.setCacheDisabled", Map.of("cacheDisabled", false));
    }
  }

  @Test
  void anExpiredFormCanBeOpenedAgainOrLeadsToItsOrder() {
    open(customer.checkoutPath());
    browser.type("[name=quantity]", "2");
    voidOpenForms();
    submitAndAwait("h1", "This form has expired; nothing was ordered.");
    browser.find(".reopen").click();
    browser.awaitText("output", "38.00");
    submitAndAwait("h1", THANKS);

    browser.driver.navigate().back();
    voidOpenForms();
    TestShop.loseKeys("submit-token:*");
    submitAndAwait("h1", THANKS);

    assertThat(browser.find(".notice").getText()).contains("placed already");
    assertThat(shop.stock(customer)).isEqualTo(18);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "/unguarded"})
  void eachErrorStandsAtItsFieldAndCanBeCorrected(String mode) {
    open(mode + "/checkout?userId=&productId=" + customer.productId());

    submitAndAwait("label:has(#userId) + .error", "Enter a customer, such as u1.");
    browser.type("[name=userId]", customer.userId());
    browser.type("[name=quantity]", "1.5");
    assertThat(browser.texts("output")).containsExactly("—");
    submitAndAwait("label:has(#quantity) + .error", "Enter a whole number, 1 or more.");
    browser.type("[name=quantity]", "21");
    submitAndAwait("label:has(#quantity) + .error", "There is not enough stock.");
    browser.type("[name=quantity]", "2");
    submitAndAwait("h1", THANKS);

    assertThat(shop.stock(customer)).isEqualTo(18);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      /checkout                       | Checkout
      /checkout?orderId=A1            | Checkout
      /checkout?productId=999         | There is no such product.
      /checkout?productId=tea         | The address has no valid productId.
      /checkout/999999                | There is no such order.
      /unguarded/checkout?productId=x | The address has no valid productId.
      /nowhere                        | There is no such page.
      """)
  void anyAddressGivesAPageWithAWayBack(String path, String heading) {
    open(path);

    assertThat(browser.texts("h1, a[href='/']")).containsExactly(heading, "Back to the shop");
  }

  @Test
  @Tag("long")
  void aFormExpiresWithItsTokensTtl() {
    try (TestShop hasty = TestShop.start("--idempotent.token.ttl=1ms")) {
      browser.driver.get(hasty.client().url() + "/checkout?userId=u1&lang=en");

      submitAndAwait("h1", "This form has expired; nothing was ordered.");
    }
  }

  private void open(String path) {
    browser.devTools("Network.clearBrowserCookies", Map.of());
    browser.driver.get(shop.url() + path);
  }

  private void submitAndAwait(String selector, String text) {
    browser.find("button").click();
    browser.awaitText(selector, text);
  }

  private String token() {
    return browser.find("[name=_submitToken]").getDomProperty("value");
  }

  /** Without the secret that signed them, tokens are refused just as expired ones are. */
  private static void voidOpenForms() {
    TestShop.loseKeys("#submit-tokens");
  }
}
