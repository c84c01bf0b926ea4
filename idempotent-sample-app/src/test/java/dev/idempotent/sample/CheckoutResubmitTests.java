package dev.idempotent.sample;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.sample.ShopClient.Customer;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** On Back a browser either shows the form that it kept, or fetches the form's address again. */
class CheckoutResubmitTests {
  private static final HttpClient http = HttpClient.newHttpClient();
  private static final Pattern TOKEN = Pattern.compile("name=\"_submitToken\" value=\"(.+?)\"");

  private final ShopClient shop = TestShop.shared().client();
  private final Customer customer = shop.newCustomer();
  private URI form;

  @BeforeEach
  void startCheckout() throws Exception {
    form = redirectOf(get(URI.create(shop.url() + customer.checkoutPath())));
  }

  @Test
  void eachCheckoutGetsAnAddressOfItsOwnThatOnlyTheBrowserMayKeep() throws Exception {
    HttpResponse<String> start = get(URI.create(shop.url() + customer.checkoutPath()));

    // Nothing lets a cache keep this 302, which would give the next order an old number.
    assertThat(start.headers().map()).doesNotContainKeys("cache-control", "expires");
    assertThat(redirectOf(start)).hasParameter("orderId").isNotEqualTo(form);
    assertThat(get(form).headers().allValues("Cache-Control")).containsExactly("private, no-cache");
  }

  @Test
  void aKeptFormGetsTheFirstRedirectAgain() throws Exception {
    String token = fetchToken();
    URI confirmation = redirectOf(submit(token, 1));

    HttpResponse<String> again = submit(token, 1);

    assertThat(redirectOf(again)).isEqualTo(confirmation);
    assertThat(again.headers().allValues("Idempotent-Replayed")).containsExactly("true");
    assertThat(shop.stock(customer)).isEqualTo(19);
  }

  @Test
  void aKeptFormThatWasChangedLeadsToTheFirstOrder() throws Exception {
    String token = fetchToken();
    URI confirmation = redirectOf(submit(token, 1));

    assertThat(redirectOf(submit(token, 5))).hasToString(confirmation + "?repeat=true");
    assertThat(shop.stock(customer)).isEqualTo(19);
  }

  @Test
  void aFormThatWasFetchedAgainLeadsToTheFirstOrder() throws Exception {
    URI confirmation = redirectOf(submit(fetchToken(), 20));

    assertThat(redirectOf(submit(fetchToken(), 20))).hasToString(confirmation + "?repeat=true");
    assertThat(shop.get("/api/orders?userId=" + customer.userId())).hasSize(1);
  }

  private String fetchToken() throws IOException, InterruptedException {
    return TOKEN.matcher(get(form).body()).results().findFirst().orElseThrow().group(1);
  }

  /** The form's fields are those of its address. */
  private HttpResponse<String> submit(String token, int quantity)
      throws IOException, InterruptedException {
    String fields = form.getRawQuery().replace("quantity=1", "quantity=" + quantity);
    return send(
        HttpRequest.newBuilder(form.resolve("/checkout"))
            .header("Content-Type", "application/x-www-form-urlencoded")
            .POST(HttpRequest.BodyPublishers.ofString(fields + "&_submitToken=" + token)));
  }

  private static HttpResponse<String> get(URI address) throws IOException, InterruptedException {
    return send(HttpRequest.newBuilder(address));
  }

  private static HttpResponse<String> send(HttpRequest.Builder request)
      throws IOException, InterruptedException {
    return http.send(
        request.header("Accept", "text/html").build(), HttpResponse.BodyHandlers.ofString());
  }

  /** After a 302 the browser's history holds the target, and going there sends no form again. */
  private static URI redirectOf(HttpResponse<String> response) {
    assertThat(response.statusCode()).isEqualTo(302);
    return response.uri().resolve(response.headers().firstValue("Location").orElseThrow());
  }
}
