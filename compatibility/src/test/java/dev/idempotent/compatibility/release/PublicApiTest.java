package dev.idempotent.compatibility.release;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

@ReleaseGate
class PublicApiTest {
  @Test
  void codeWrittenForTheReleaseStillCompilesAndLinks() {
    ApiComparison api =
        new ApiComparison(Version.RELEASE.jars(), Version.TODAY.jars(), Version.libraries());

    assertThat(api.breaks()).isEmpty();
    assertThat(api.packages()).hasSameElementsAs(ApiComparison.PUBLIC_PACKAGES);
  }
}
