package dev.idempotent.compatibility.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Calls that today's version names in another way than the release. */
@ReleaseGate
class FormerKeysTest {

  private static final String REPLAYED = "replayed";

  private final Deployment deployment = Deployment.get();
  private final String id = UUID.randomUUID().toString();

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
      # path,          sign-in, a retry of the release's call, a retry of today's at the release
      /untidy/loaded,  ,        duplicate_request, duplicate_request
      /untidy/request, ,        duplicate_request, duplicate_request
      /untidy/text,    ,        replayed,          replayed
      /header,         member,  replayed,          replayed
      /no-repeat-json, member,  duplicate_request, duplicate_request
      /no-repeat-json, account, duplicate_request, duplicate_request
      /replay,         member,  replayed,          duplicate_request
      /header,         jwt,     replayed,          replayed
      /replay,         jwt,     replayed,          duplicate_request
      """)
  void neitherVersionRunsAgainWhatTheOtherRan(
      String path, String signIn, String atToday, String atRelease) {
    for (Version writer : Version.values()) {
      String own = id + writer;
      Request plain =
          path.matches(".*(loaded|request)") ? Request.form(path, own) : Request.json(path, own);
      Request request =
          (signIn == null ? plain : plain.with("Sign-In", signIn)).with("Idempotency-Key", own);

      Instance.Overlap overlap =
          at(writer).whileRunning(request, () -> at(writer.other()).send(request));

      assertThat(overlap.meanwhile().outcome()).isEqualTo("request_in_progress");
      assertThat(retry(overlap.call(), writer.other(), request))
          .as("written by %s", writer)
          .isEqualTo(writer == Version.RELEASE ? atToday : atRelease);
    }
  }

  @Test
  void aKeyThatHeldASecretIsStillFoundButNoLongerWritten() {
    Request old = header("/header", "old" + id).with("Sign-In", "account");
    assertThat(retry(at(Version.RELEASE).send(old), Version.TODAY, old)).isEqualTo(REPLAYED);
    assertThat(deployment.storedKeys("old" + id))
        .singleElement()
        .asString()
        .contains("hashed-password");

    at(Version.TODAY)
        .send(header("/header", "new" + id).with("Sign-In", "account"))
        .assertSuccess();

    assertThat(deployment.storedKeys("new" + id))
        .singleElement()
        .asString()
        .doesNotContain("hashed-password");
  }

  @Test
  void theReleasesRowIsFoundUnderTheFormerKey() {
    Request request = header("/header-durable", id).with("Sign-In", "member");
    Answer first = at(Version.RELEASE).send(request);
    deployment.loseKeys(id);

    assertThat(retry(first, Version.TODAY, request)).isEqualTo(REPLAYED);
  }

  @Test
  void aKeyThatCallersSharedRefusesButHandsOutNothing() {
    at(Version.RELEASE).send(header("/header", id).with("X-Token", "ann")).assertSuccess();

    assertThat(at(Version.TODAY).retry(header("/header", id).with("X-Token", "bob")).outcome())
        .isEqualTo("duplicate_request");
  }

  private static Request header(String path, String key) {
    return Request.json(path, key).with("Idempotency-Key", key);
  }

  private String retry(Answer first, Version version, Request request) {
    Answer second = at(version).retry(request);
    return second.body().equals(first.assertSuccess().body()) ? REPLAYED : second.outcome();
  }

  private Instance at(Version version) {
    return deployment.instance(version, Setup.PLAIN);
  }
}
