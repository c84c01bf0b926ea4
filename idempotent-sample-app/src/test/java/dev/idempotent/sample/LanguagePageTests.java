package dev.idempotent.sample;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The visitor's browser asks for German, which the shop does not speak. */
class LanguagePageTests {
  private final Browser browser = Browser.shared();
  private final ShopClient shop = TestShop.shared().client();

  @BeforeEach
  void askForGerman() {
    browser.devTools("Network.clearBrowserCookies", Map.of());
    browser.devTools("Network.enable", Map.of());
    sendHeaders(Map.of("Accept-Language", "de"));
  }

  @AfterEach
  void askAsBefore() {
    sendHeaders(Map.of());
  }

  @Test
  void chineseIsEverywhereAndIsRemembered() {
    browser.driver.get(shop.url());
    browser.find("a[lang=zh]").click();
    browser.awaitText("#buy-now [data-action]", "连点三次");
    assertThat(browser.driver.manage().getCookieNamed("shop-language").getExpiry()).isInTheFuture();
    browser.driver.get(shop.url());

    browser.play("buy-now", "guarded", "run");
    browser.play("version", "guarded", "run");
    browser.type("#order [name=quantity]", "0" + Keys.ENTER);

    assertThat(browser.texts("#buy-now .detail")).contains("duplicate_request: 您刚刚已经买过这件商品。");
    assertThat(browser.texts(".accepted .detail, .time, .results, #order-error"))
        .contains("请输入 1 到 10 的整数。")
        .noneMatch(text -> text.matches("(?s).*[A-Za-z].*"));
    assertThat(browser.find("body").getText()).doesNotContain("??", "undefined");

    browser.driver.get(shop.url() + "/checkout?userId=u1");
    browser.type("[name=quantity]", "0" + Keys.ENTER);
    browser.awaitText("#quantity-error", "请输入不小于 1 的整数。");
    assertThat(browser.find("body").getText()).doesNotContainPattern("[A-Za-z]");
    browser.driver.get(shop.url() + "/nowhere");
    assertThat(browser.texts("h1, a")).containsExactly("页面不存在。", "返回小店");
  }

  @Test
  void withoutAChoiceTheValidatorSpeaksEnglishAsThePageDoes() {
    browser.driver.get(shop.url() + "/checkout");

    Object detail =
        browser.driver.executeScript(
            """
            const order = {userId: 'u1', orderId: 'A1', productId: 1, quantity: 0};
            return fetch('/api/orders', {method: 'POST', headers: {'Content-Type': 'application/json'}, body: JSON.stringify(order)})
                .then(response => response.json()).then(problem => problem.detail)""");

    assertThat(browser.texts("h1")).containsExactly("Checkout");
    assertThat(detail).isEqualTo("quantity: must be greater than 0");
  }

  private void sendHeaders(Map<String, String> headers) {
    browser.devTools("Network.setExtraHTTPHeaders", Map.of("headers", headers));
  }
}
