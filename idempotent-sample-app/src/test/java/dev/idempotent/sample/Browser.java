package dev.idempotent.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.idempotent.servers.Ports;
import dev.idempotent.servers.Programs;
import dev.idempotent.servers.Scratch;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.remote.RemoteWebDriver;
import tools.jackson.databind.JsonNode;

/** The Chromium on PATH, headless, behind the chromedriver on PATH. It ends with the JVM. */
final class Browser {
  private static Browser shared;

  private final ShopClient chromedriver;
  final RemoteWebDriver driver;

  static synchronized Browser shared() {
    if (shared == null) {
      shared = new Browser();
    }
    return shared;
  }

  private Browser() {
    int port = Ports.free();
    Programs.start(Programs.find("chromedriver", "chromium-driver"), "--port=" + port)
        .awaitPort(port);
    chromedriver = ShopClient.at(port);
    var options =
        new ChromeOptions()
            .setBinary(Programs.find("chromium", "chromium").toFile())
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--disable-dev-shm-usage",
                "--disable-features=BackForwardCache",
                "--accept-lang=en",
                "--user-data-dir=" + Scratch.directory("chromium"));
    if (Programs.isRoot()) {
      options.addArguments("--no-sandbox");
    }
    try {
      driver = new RemoteWebDriver(URI.create(chromedriver.url()).toURL(), options, false);
    } catch (MalformedURLException e) {
      throw new UncheckedIOException(e);
    }
    resize(1280, 800);
  }

  /** Sends a command of the DevTools protocol to the current tab. */
  JsonNode devTools(String command, Map<String, ?> parameters) {
    ShopClient.Answer answer =
        chromedriver.post(
            "/session/" + driver.getSessionId() + "/goog/cdp/execute",
            Map.of("cmd", command, "params", parameters));
    assertThat(answer.status()).as("%s: %s", command, answer.body()).isEqualTo(200);
    return answer.body().path("value");
  }

  void resize(int width, int height) {
    devTools(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
  }

  WebElement find(String selector) {
    return driver.findElement(By.cssSelector(selector));
  }

  List<String> texts(String selector) {
    Object texts =
        driver.executeScript(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.innerText)", selector);
    return ((List<?>) texts).stream().map(String::valueOf).toList();
  }

  void type(String selector, String text) {
    find(selector).clear();
    find(selector).sendKeys(text);
  }

  void awaitText(String selector, String text) {
    until(() -> assertThat(texts(selector)).contains(text));
  }

  boolean isInView(String selector) {
    return (Boolean)
        driver.executeScript(
            """
            const box = document.querySelector(arguments[0]).getBoundingClientRect();
            return box.height > 0 && box.top >= 0 && box.bottom <= innerHeight""",
            selector);
  }

  /** Starts a scenario. */
  void press(String scenario, String mode, String action) {
    find("#%s [value=%s]".formatted(scenario, mode)).click();
    find("#%s [data-action=%s]".formatted(scenario, action)).click();
  }

  /** Runs a scenario, which must not fail. */
  void play(String scenario, String mode, String action) {
    press(scenario, mode, action);
    awaitIdle(scenario);
  }

  void awaitIdle(String scenario) {
    assertThat(awaitFailure(scenario)).isEmpty();
  }

  /** Waits until a scenario's buttons work again, and returns its failure, which may be empty. */
  String awaitFailure(String scenario) {
    until(() -> assertThat(texts("#" + scenario + " .actions[aria-disabled=false]")).hasSize(1));
    return texts("#" + scenario + " .failure").get(0);
  }

  static void until(Runnable assertion) {
    await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(50))
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .untilAsserted(assertion::run);
  }
}
