package dev.idempotent.spring.internal.submit;

import static dev.idempotent.spring.internal.submit.Clinic.HTTP;
import static dev.idempotent.spring.internal.submit.Clinic.STORE;
import static dev.idempotent.spring.internal.submit.Clinic.submit;
import static dev.idempotent.spring.internal.submit.Clinic.tokenIn;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.spring.testing.TestApp;
import java.net.URLEncoder;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The hidden field, the error page, and both while the store is down. */
class FormPagesTest {

  @BeforeEach
  void storeHasBeenSeen() {
    Clinic.token();
    STORE.reads.clear();
  }

  @AfterEach
  void storeIsUp() {
    STORE.down = false;
  }

  @ParameterizedTest
  @CsvSource({
    "post, /clinic/visits",
    "POST, /clinic/visits;jsessionid=1?a=1&b={2}#top",
    "post, /clinic/pets/Léo the cat",
    "post, HERE/clinic/visits",
    "post, ../8/edit",
    "post, ?again",
    "post, ''",
    "delete, /clinic/vets/1"
  })
  void aFormThatPostsToAGuardedHandlerGetsTheFieldBesideTheCsrfField(String method, String action) {
    assertThat(form(method, action))
        .containsOnlyOnce("name=\"_submitToken\"")
        .containsOnlyOnce("name=\"_csrf\"");
  }

  @ParameterizedTest
  @CsvSource({
    "get, /clinic/visits",
    "post, /clinic/pets/search",
    "post, /clinic/nowhere",
    "post, /clinic/pets/%zz",
    "post, /visits",
    "post, https://other.example/clinic/visits",
    "post, //other.example/clinic/visits",
    "post, mailto:vet@other.example"
  })
  void anyOtherFormGetsNoneAndCostsNoStoreAccess(String method, String action) {
    assertThat(form(method, action)).contains("<form").doesNotContain("_submitToken");
    assertThat(STORE.reads).isEmpty();
  }

  @Test
  void aFormWithoutAnActionPostsToTheUrlThatTheBrowserShows() {
    String token = tokenIn(HTTP.get("/owners/7/edit"));

    assertThat(submit("/owners/7/edit", token, "by=path", "a=b").statusCode()).isEqualTo(302);
    assertThat(HTTP.get("/any-form").body()).contains("<form").doesNotContain("_submitToken");
    assertThat(HTTP.get("/forwarded").body()).contains("<form").doesNotContain("_submitToken");
  }

  @Test
  void theErrorPageShowsOurMessageAndNoOther() {
    assertThat(submit("/visits", "", "pet=Leo", "a=b").body())
        .contains("Our error page", "The request lacks a submit token.");
    assertThat(HTTP.get("/broken", "Accept", "text/html").body())
        .contains("Our error page")
        .doesNotContain("secret");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/by-hand", "/recovering", "/owners/7/edit"})
  void whileTheStoreIsDownAPageIsWholeAndItsSubmitGets503(String path) {
    STORE.down = true;

    HttpResponse<String> page = HTTP.get(path);

    assertThat(page.statusCode()).isEqualTo(200);
    assertThat(page.body()).containsAnyOf("</footer>", "</form>");
    assertThat(STORE.reads).hasSize(1);
    assertUnavailable(submit("/visits", tokenIn(page), "pet=Leo", "a=b"));
  }

  @Test
  void aTokenFromAnOutageIsGoodOnlyIfItsSecretWasKnown() {
    STORE.down = true;
    String known = tokenIn(HTTP.get("/by-hand"));
    STORE.down = false;
    assertThat(submit("/visits", known, "pet=Leo", "a=b").statusCode()).isEqualTo(302);

    STORE.remove(TokenSecret.key(TestApp.prefix(Clinic.APP))).join();
    // This finds the secret gone, and so forgets it.
    assertThat(
            submit(
                    "/visits",
                    known.replace(known.substring(2, 24), "A".repeat(22)),
                    "pet=Leo",
                    "a=b")
                .statusCode())
        .isEqualTo(400);
    STORE.down = true;
    String guessed = tokenIn(HTTP.get("/by-hand"));
    assertUnavailable(submit("/visits", guessed, "pet=Leo", "a=b"));
    STORE.down = false;
    Clinic.token();
    assertThat(submit("/visits", guessed, "pet=Leo", "a=b").body()).contains("Reload");
  }

  @Test
  void aHandlerThatIssuesWhileTheStoreIsDownEndsOnTheErrorPage() {
    STORE.down = true;

    assertUnavailable(HTTP.get("/token", "Accept", "text/html"));
  }

  private static void assertUnavailable(HttpResponse<String> response) {
    assertThat(response.statusCode()).isEqualTo(503);
    assertThat(response.body()).contains("Our error page", "Try again shortly");
  }

  private static String form(String method, String action) {
    String url = URLEncoder.encode(action.replace("HERE", TestApp.url(Clinic.APP)), UTF_8);
    return HTTP.get("/owners/7/edit?method=" + method + "&action=" + url).body();
  }
}
