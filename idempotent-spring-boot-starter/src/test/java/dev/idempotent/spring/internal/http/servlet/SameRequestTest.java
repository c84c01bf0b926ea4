package dev.idempotent.spring.internal.http.servlet;

import static dev.idempotent.spring.internal.http.servlet.Client.assertProblem;
import static dev.idempotent.spring.internal.http.servlet.Client.assertReplayed;
import static dev.idempotent.spring.internal.http.servlet.Client.send;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.util.DigestUtils;

class SameRequestTest {

  private static final String FORM = "application/x-www-form-urlencoded";

  private final Client client = new Client();

  @Test
  void anotherAmountMethodPathOrQueryIs422AndLeavesTheResponseInPlace() {
    HttpResponse<String> first = client.post("/orders?a=1", "{\"amount\":10}");

    assertProblem(422, "key_reused", client.post("/orders?a=1", "{\"amount\":11}"));
    assertProblem(422, "key_reused", client.post("/orders?a=2", "{\"amount\":10}"));
    assertProblem(422, "key_reused", client.post("/orders/north?a=1", "{\"amount\":10}"));
    assertProblem(
        422,
        "key_reused",
        send(client.request("/orders?a=1").PUT(BodyPublishers.ofString("{\"amount\":10}"))));
    assertReplayed(first, client.post("/orders?a=1", "{\"amount\":10}"));
  }

  @Test
  void reorderedAndReformattedJsonIsTheSameRequestEvenAsAString() {
    assertReplayed(
        client.post("/orders?a=1&b=2", "{\"amount\":10.5,\"to\":\"é\"}"),
        client.post(
            "/orders?b=2&a=1",
            "Application/JSON; charset=utf-8",
            "{\r\n \"to\": \"\\u00e9\",\r\n \"amount\": 10.50\r\n}\r\n"));
  }

  @Test
  void aMemberThatTheHandlerDoesNotBindStillCounts() {
    client.post("/payments", "{\"amount\":1,\"note\":\"a\"}");

    assertProblem(422, "key_reused", client.post("/payments", "{\"amount\":1,\"note\":\"b\"}"));
  }

  @Test
  void aBodyThatCannotBeBoundClaimsNothing() {
    assertThat(client.post("/payments", "{\"amount\":").statusCode()).isEqualTo(400);
    assertThat(client.post("/payments", "{\"amount\":1}").statusCode()).isEqualTo(201);
  }

  @ParameterizedTest
  @ValueSource(strings = {"POST", "PUT"})
  void aFormCountsByItsFieldsAndStillBinds(String method) {
    HttpResponse<String> first = form(method, "note=a+b&n=1");

    assertThat(first.body()).startsWith("a b:");
    assertReplayed(first, form(method, "n=1&note=a%20b"));
    assertProblem(422, "key_reused", form(method, "note=a+b&n=2"));
  }

  private HttpResponse<String> form(String method, String fields) {
    return send(
        client
            .request("/form")
            .setHeader("Content-Type", FORM)
            .method(method, BodyPublishers.ofString(fields)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"text/plain", FORM})
  void aHandlerThatReadsTheBodyItselfStillCanAndTheBodyCounts(String type) {
    HttpResponse<String> first = client.post("/raw", type, "a=1");

    assertThat(first.body()).startsWith("a=1:");
    assertReplayed(first, client.post("/raw", type, "a=1"));
    assertProblem(422, "key_reused", client.post("/raw", type, "a=2"));
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 1024 * 1024 - 1, 1024 * 1024, 3_000_000})
  void aStreamedBodyCountsToItsLastByte(int size) {
    String body = "x".repeat(size);
    HttpResponse<String> first = client.post("/streamed", "text/plain", body + "1");

    assertThat(first.body()).startsWith(DigestUtils.md5DigestAsHex((body + "1").getBytes(UTF_8)));
    assertReplayed(first, client.post("/streamed", "text/plain", body + "1"));
    assertProblem(422, "key_reused", client.post("/streamed", "text/plain", body + "2"));
  }

  @Test
  void aMultipartRequestCountsByItsPartsWhichStillBind() {
    HttpResponse<String> first = upload("one", "a.txt", "content");

    assertThat(first.body()).startsWith("scan:content:");
    assertReplayed(first, upload("another-boundary", "a.txt", "content"));
    assertProblem(422, "key_reused", upload("one", "a.txt", "other"));
    assertProblem(422, "key_reused", upload("one", "b.txt", "content"));
  }

  private HttpResponse<String> upload(String boundary, String filename, String content) {
    return client.post(
        "/upload",
        "multipart/form-data; boundary=" + boundary,
        String.join(
            "\r\n",
            "--" + boundary,
            "Content-Disposition: form-data; name=\"title\"",
            "",
            "scan",
            "--" + boundary,
            "Content-Disposition: form-data; name=\"file\"; filename=\"" + filename + "\"",
            "",
            content,
            "--" + boundary + "--"));
  }
}
