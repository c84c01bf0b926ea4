package dev.idempotent.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.idempotent.servers.Child;
import dev.idempotent.servers.Ports;
import dev.idempotent.servers.Programs;
import dev.idempotent.servers.Scratch;
import java.net.MalformedURLException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.remote.RemoteWebDriver;

/** The Chromium on PATH, headless, behind the chromedriver on PATH. */
final class Browser implements AutoCloseable {
  private final Child chromedriver;
  final RemoteWebDriver driver;

  Browser() throws MalformedURLException {
    int port = Ports.free();
    chromedriver =
        Programs.start(Programs.find("chromedriver", "chromium-driver"), "--port=" + port);
    chromedriver.awaitPort(port);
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
                "--window-size=1400,1000",
                "--user-data-dir=" + Scratch.directory("chromium"));
    if (Programs.isRoot()) {
      options.addArguments("--no-sandbox");
    }
    driver =
        new RemoteWebDriver(
            URI.create("http://" + Ports.HOST + ":" + port).toURL(), options, false);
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

  /** Waits until a scenario's controls, which a click disables, work again. */
  void awaitIdle(String scenario) {
    until(() -> assertThat(texts("#" + scenario + " .controls:enabled")).hasSize(1));
    assertThat(texts("#" + scenario + " .error")).containsExactly("");
  }

  @Override
  public void close() {
    driver.quit();
    chromedriver.close();
  }

  private static void until(Runnable assertion) {
    await().atMost(Duration.ofMinutes(1)).ignoreExceptions().untilAsserted(assertion::run);
  }
}
