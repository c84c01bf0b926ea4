package dev.idempotent.sample;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.servers.RedisServer;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WindowType;
import org.openqa.selenium.interactions.Actions;

class ShopPageTests {
  private final Browser browser = Browser.shared();
  private final String url = TestShop.shared().client().url();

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
      payment  | run          | balance   | 37.00  | 81.00  | lost 201 422
      checkout | run          | stock     | 18     | 19     | 200 200 200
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
    browser.play(scenario, "unguarded", action);
    browser.play(scenario, "guarded", action);

    assertThat(browser.texts("#" + scenario + " .unguarded .wrong ." + figure))
        .containsExactly(unguarded);
    assertThat(browser.texts("#" + scenario + " .guarded .right ." + figure))
        .containsExactly(guarded);
    assertThat(browser.texts("#" + scenario + " .guarded .wrong")).isEmpty();
    assertThat(browser.texts("#" + scenario + " .timeline .status"))
        .containsExactlyInAnyOrder(statuses.split(" "));
  }

  @Test
  @Tag("long")
  void slowWorkIsDoneTwiceUnguardedAndOnceGuarded() {
    // Unlike the shared shop, it has a ttl that is shorter than the work.
    try (TestShop shop = TestShop.start()) {
      browser.driver.get(shop.client().url() + "/?lang=en");

      theDuplicateHappensUnguardedAndIsStoppedGuarded(
          "slow", "run", "stock", "18", "19", "201 409");
    }
  }

  @Test
  void theCarefulButtonSendsOneOrderForADoubleClick() {
    browser.type("#order [name=quantity]", "3");
    browser.awaitText("#order output", "57.00");
    browser.find("#order [value=unguarded]").click();
    browser.driver.executeScript("performance.clearResourceTimings()");
    // The page's pauses last until both clicks are in, however far apart the machine puts them.
    browser.driver.executeScript(
        """
        const set = setTimeout;
        const clicked = new Promise((resolve) => { window.bothClicked = resolve; });
        setTimeout = (run, delay) => set(delay ? () => clicked.then(run) : run, delay)""");

    new Actions(browser.driver).doubleClick(browser.find("#order [data-action=careful]")).perform();
    browser.driver.executeScript("bothClicked()");
    browser.awaitIdle("order");

    assertThat(browser.texts("#order .unguarded .stock")).containsExactly("17");
    assertThat(requestsTo("/unguarded/api/orders")).isOne();
    browser.type("#order [name=quantity]", "1");
  }

  @Test
  void aRetriedPaymentGetsTheReceiptThatWasLost() {
    browser.play("payment", "guarded", "run");

    List<String> details = browser.texts("#payment .detail");
    assertThat(details.get(0)).matches("receipt: .*, amount: 19.00, balance: 81.00");
    assertThat(details.get(1)).isEqualTo("replayed" + details.get(0));
    assertThat(details.get(2)).startsWith("key_reused");
  }

  @Test
  void aCardPaymentIsBrokenAndResumedByKeyboard() {
    browser.find("#card [value=guarded]").click();

    new Actions(browser.driver)
        .sendKeys(Keys.TAB, Keys.UP, Keys.TAB, Keys.TAB, Keys.ENTER)
        .perform();
    assertThat(browser.texts("#card :focus")).containsExactly("Pay 19.00 by card");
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
  @Tag("long")
  void recoveryFinishesACardPaymentThatStaysOpenUnguarded() {
    try (TestShop shop = TestShop.start("--idempotent.recovery.after=500ms")) {
      browser.driver.get(shop.client().url() + "/?lang=zh");
      browser.find("#card [value=BEFORE_CLOSE]").click();
      browser.find("#card [value=recovery]").click();

      browser.play("card", "unguarded", "run");
      browser.play("card", "guarded", "run");

      assertThat(browser.texts("#card .unguarded b")).containsExactly("19.00", "0.00", "1");
      assertThat(browser.texts("#card .guarded .right b")).containsExactly("19.00", "19.00", "0");
      assertThat(browser.texts("#card li:last-child .steps > span"))
          .containsExactly("open 取自记录", "charge 取自记录", "close 本次执行");
    }
  }

  @Test
  void aFirstVisitShowsTheDuplicateAndThenTheCureWithoutScrolling() {
    browser.driver.get(url + "/?lang=en");
    assertThat(browser.texts(".switch label:has(:checked)")).allMatch(t -> t.contains("Unguarded"));

    browser.find("#order button").click();
    browser.awaitIdle("order");
    assertThat(browser.texts("#order .unguarded .wrong .stock")).containsExactly("18");
    browser.find("#order .cure").click();
    browser.awaitIdle("order");

    assertThat(browser.texts("#order .guarded .right .stock")).containsExactly("19");
    assertThat(browser.texts("#order :focus")).containsExactly("Send a double-click");
    assertThat(List.of("h1", "#order .outcomes", "#order li:last-child"))
        .allMatch(browser::isInView);
  }

  @Test
  void losingARefundsKeyLeavesEveryOtherKey() {
    ShopClient shop = TestShop.shared().client();
    String userId = shop.newCustomer().userId();
    shop.post("/api/refunds", Map.of("refundId", userId, "userId", userId, "amount", 1));
    String otherRefund = "idem:shop:approve-refund:" + userId;
    browser.play("checkout", "guarded", "run");

    browser.play("refund", "guarded", "lose-keys");

    assertThat(browser.texts("#refund .detail")).contains("keys lost: 1");
    assertThat(RedisServer.shared().cli("EXISTS", otherRefund, "idem:shop:#submit-tokens"))
        .isEqualTo("2");
  }

  @Test
  @Tag("long")
  void aDraftTypedInTwoTabsIsWrittenOnceInEachOrExplained() {
    String first = browser.driver.getWindowHandle();
    browser.driver.switchTo().newWindow(WindowType.TAB).get(url + "/?lang=en");
    String second = browser.driver.getWindowHandle();
    try {
      for (String tab : List.of(first, second)) {
        browser.driver.switchTo().window(tab);
        browser.press("draft", "guarded", "run");
      }
      for (String tab : List.of(first, second)) {
        browser.driver.switchTo().window(tab);
        browser.awaitIdle("draft");
        // A busy machine may pause a tab, and the page then says so.
        String writes = browser.find("#draft .guarded .right .revisions").getText();
        assertThat(browser.texts("#draft .notice")).hasSize(writes.equals("1") ? 0 : 1);
      }
    } finally {
      browser.driver.switchTo().window(second).close();
      browser.driver.switchTo().window(first);
    }
  }

  @Test
  @Tag("long")
  void aTabThatIsHeldUpWritesItsDraftTwiceAndSaysWhy() {
    // As in a background tab, timers fire late. The first save's has no delay.
    browser.driver.executeScript(
        "const set = setTimeout; setTimeout = (run, delay) => set(run, delay && delay + 5000)");

    browser.play("draft", "guarded", "run");

    assertThat(browser.texts("#draft .guarded .right .revisions")).containsExactly("2");
    assertThat(browser.find("#draft .notice").getText()).contains("separate bursts");
    browser.driver.navigate().refresh();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      comment | '   ' | Enter some text, not only spaces.
      order   | -1    | Enter a whole number from 1 to 10.
      order   | 1.5   | Enter a whole number from 1 to 10.
      """)
  void badInputIsRefusedAtItsField(String scenario, String input, String message) {
    String field = "#" + scenario + " [required]";
    String valid = browser.find(field).getDomProperty("value");
    browser.driver.executeScript("performance.clearResourceTimings()");

    browser.type(field, input + Keys.ENTER);

    assertThat(browser.texts("#" + scenario + "-error")).containsExactly(message);
    assertThat(browser.texts(field + "[aria-invalid=true]:focus")).hasSize(1);
    if (scenario.equals("order")) {
      browser.awaitText("#order output", "—");
    }
    assertThat(requestsTo("/demo/runs")).isZero();
    browser.type(field, valid);
    assertThat(browser.texts("#" + scenario + "-error")).containsExactly("");
  }

  @ParameterizedTest
  @ValueSource(ints = {375, 1024, 1280})
  void codeStaysInItsBox(int width) {
    browser.resize(width, 800);
    Object overflowing =
        browser.driver.executeScript(
            """
            document.querySelectorAll('[value=guarded]').forEach(radio => radio.checked = true);
            return [...document.querySelectorAll('html, .source, pre')]
                .filter(box => box.scrollWidth > box.clientWidth).length""");
    browser.resize(1280, 800);

    assertThat(overflowing).isEqualTo(0L);
  }

  @Test
  void whatUsersTypeStaysText() {
    String markup = "\"><img src=x><b>茶</b>";
    browser.type("#comment [name=text]", markup);
    browser.play("comment", "guarded", "run");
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

  private long requestsTo(String path) {
    return (Long)
        browser.driver.executeScript(
            "return performance.getEntriesByName(arguments[0]).length", url + path);
  }
}
