package dev.idempotent.sample;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.openqa.selenium.Keys;
import org.openqa.selenium.interactions.Actions;

class ShopPageTests {
  private static Browser browser;
  private final String url = TestShop.shared().client().url();

  @BeforeAll
  static void openBrowser() throws IOException {
    browser = new Browser();
  }

  @AfterAll
  static void closeBrowser() {
    browser.close();
  }

  @BeforeEach
  void openPage() {
    if (!(url + "/?lang=en").equals(browser.driver.getCurrentUrl())) {
      browser.driver.get(url + "/?lang=en");
    }
  }

  @ParameterizedTest(name = "{0}, {1}: {2} is {3} unguarded and {4} guarded")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      order    | double-click | stock     | 18     | 19     | 201 409
      order    | script       | stock     | 10     | 19     | 201 409 409 409 409 409 409 409 409 409
      failure  | run          | stock     | 10     | 35     | 422 200 201 409
      slow     | run          | stock     | 18     | 19     | 201 409
      payment  | run          | balance   | 37.00  | 81.00  | lost 201 422
      checkout | run          | stock     | 18     | 19     | 200 200 409
      buy-now  | run          | stock     | 17     | 19     | 201 409 409
      comment  | run          | comments  | 3      | 2      | 201 409 201
      draft    | run          | revisions | 5      | 1      | 409 409 409 409 200
      refund   | run          | balance   | 138.00 | 119.00 | 200 409
      refund   | lose-keys    | balance   | 157.00 | 119.00 | 200 409 200 409
      coupon   | run          | balance   | 120.00 | 110.00 | 200 409
      version  | run          | stock     | 25     | 35     | 200 200 409 200 200
      callback | run          | balance   | 106.00 | 102.00 | 201 200 200 200 200
      card     | run          | charged   | 38.00  | 19.00  | 503 200
      """)
  void theDuplicateHappensUnguardedAndIsStoppedGuarded(
      String scenario,
      String action,
      String figure,
      String unguarded,
      String guarded,
      String statuses) {
    play(scenario, "unguarded", action);
    play(scenario, "guarded", action);

    assertThat(browser.texts("#" + scenario + " .unguarded .wrong ." + figure))
        .containsExactly(unguarded);
    assertThat(browser.texts("#" + scenario + " .guarded .right ." + figure))
        .containsExactly(guarded);
    assertThat(browser.texts("#" + scenario + " .guarded .wrong")).isEmpty();
    assertThat(browser.texts("#" + scenario + " .timeline .status"))
        .containsExactlyInAnyOrder(statuses.split(" "));
  }

  @Test
  void theCarefulButtonSendsOneOrderForADoubleClick() {
    browser.type("#order [name=quantity]", "3");
    browser.awaitText("#order output", "57.00");
    browser.find("#order [value=unguarded]").click();
    browser.driver.executeScript("performance.clearResourceTimings()");

    new Actions(browser.driver).doubleClick(browser.find("#order [data-action=place]")).perform();
    browser.awaitIdle("order");

    assertThat(browser.texts("#order .unguarded .stock")).containsExactly("17");
    assertThat(
            browser.driver.executeScript(
                "return performance.getEntriesByName(arguments[0]).length",
                url + "/unguarded/api/orders"))
        .isEqualTo(1L);
    browser.type("#order [name=quantity]", "1");
  }

  @Test
  void aRetriedPaymentGetsTheReceiptThatWasLost() {
    play("payment", "guarded", "run");

    List<String> details = browser.texts("#payment .detail");
    assertThat(details.get(0)).contains("receiptId");
    assertThat(details.get(1)).isEqualTo("replayed" + details.get(0));
    assertThat(details.get(2)).startsWith("key_reused");
  }

  @Test
  void aCardPaymentIsBrokenAndResumedByKeyboard() {
    browser.find("#card [value=guarded]").click();

    new Actions(browser.driver)
        .sendKeys(Keys.TAB, Keys.UP, Keys.TAB, Keys.TAB, Keys.ENTER)
        .perform();
    browser.awaitIdle("card");

    assertThat(browser.texts("#card .steps > span"))
        .containsExactly(
            "open ran now",
            "charge broke here",
            "close not reached",
            "open taken from the record",
            "charge ran now",
            "close ran now");
    assertThat(browser.texts("#card .ledger tbody tr"))
        .singleElement()
        .asString()
        .endsWith("19.00");
    assertThat(browser.texts("#card :focus")).containsExactly("Pay 19.00 by card");
    assertThat(browser.find("#card-point").getDomProperty("value")).isEqualTo("BEFORE_CHARGE");
    browser.find("#card [value=AFTER_CHARGE]").click();
  }

  @Test
  void recoveryFinishesACardPaymentThatStaysOpenUnguarded() {
    try (TestShop shop = TestShop.start("--idempotent.recovery.after=500ms")) {
      browser.driver.get(shop.client().url() + "/?lang=zh");
      browser.find("#card [value=BEFORE_CLOSE]").click();
      browser.find("#card [value=recovery]").click();

      play("card", "unguarded", "run");
      play("card", "guarded", "run");

      assertThat(browser.texts("#card .unguarded b")).containsExactly("19.00", "0.00", "1");
      assertThat(browser.texts("#card .guarded .right b")).containsExactly("19.00", "19.00", "0");
      assertThat(browser.texts("#card li:last-child .steps > span"))
          .containsExactly("open 取自记录", "charge 取自记录", "close 本次执行");
    }
  }

  @Test
  void theBackButtonCannotOrderAgainButAFormWithErrorsCanBeCorrected() {
    ShopClient shop = TestShop.shared().client();
    ShopClient.Customer customer = shop.newCustomer();
    browser.driver.get(
        url
            + "/checkout?userId=%s&productId=%d"
                .formatted(customer.userId(), customer.productId()));

    browser.type("[name=quantity]", "21");
    browser.find("button").click();
    browser.awaitText(".error", "There is not enough stock.");
    browser.type("[name=quantity]", "2");
    browser.find("button").click();
    browser.awaitText("h1", "Thank you for your order");
    browser.driver.executeScript("history.go(-2)");
    browser.awaitText("h1", "Checkout");
    browser.find("button").click();

    browser.awaitText("h1", "This form has already been sent");
    assertThat(shop.stock(customer)).isEqualTo(18);
  }

  @Test
  void whatUsersTypeStaysText() {
    String markup = "\"><img src=x><b>茶</b>";
    browser.type("#comment [name=text]", markup);
    play("comment", "guarded", "run");
    assertThat(browser.texts("#comment .detail")).contains("text: " + markup);

    browser.driver.get(
        url + "/checkout?productId=1&userId=" + URLEncoder.encode(markup, StandardCharsets.UTF_8));
    assertThat(browser.find("[name=userId]").getDomProperty("value")).isEqualTo(markup);
  }

  @Test
  void theSwitchShowsTheCodeThatRuns() throws IOException {
    String source =
        Files.readString(
            Path.of("src/main/java/dev/idempotent/sample/refund/RefundController.java"));

    browser.find("#refund [value=guarded]").click();
    String shown = browser.find("#refund figure.guarded pre").getText();
    browser.find("#refund [value=unguarded]").click();

    assertThat(shown).contains("durable = true").endsWith("}");
    assertThat(source).containsIgnoringWhitespaces(shown);
    assertThat(browser.find("#refund .source").getText())
        .contains("approve(")
        .doesNotContain("@Idempotent");
  }

  @Test
  void thePageAndItsAnswersSpeakChinese() {
    browser.find("a[lang=zh]").click();
    browser.awaitText("#buy-now [data-action]", "连点三次");

    play("buy-now", "guarded", "run");

    assertThat(browser.texts("#buy-now .detail")).contains("duplicate_request: 您刚刚已经买过这件商品。");
    assertThat(browser.find("body").getText()).doesNotContain("??", "undefined");
  }

  private static void play(String scenario, String mode, String action) {
    browser.find("#%s [value=%s]".formatted(scenario, mode)).click();
    browser.find("#%s [data-action=%s]".formatted(scenario, action)).click();
    browser.awaitIdle(scenario);
  }
}
