package dev.idempotent.compatibility.release;

import static dev.idempotent.compatibility.release.Version.RELEASE;
import static dev.idempotent.compatibility.release.Version.TODAY;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;

/** The names that users write into their settings, exclusions and migrations. */
@ReleaseGate
class NamesInJarsTest {
  private static final String AUTO_CONFIGURATIONS =
      "META-INF/spring/org.springframework.boot.autoconfigure.AutoConfiguration.imports";

  @Test
  void eachPropertyKeepsItsNameTypeValuesAndDefault() throws Exception {
    Set<String> released = PropertyFacts.of(RELEASE);

    assertThat(released)
        .contains(
            "idempotent.ttl defaults to \"300s\"",
            "idempotent.store may be JDBC",
            "idempotent.operations.*.lease is a java.time.Duration")
        .isSubsetOf(PropertyFacts.of(TODAY));
  }

  @Test
  void eachAutoConfigurationKeepsItsName() throws IOException {
    assertThat(RELEASE.read(AUTO_CONFIGURATIONS).lines())
        .isNotEmpty()
        .isSubsetOf(TODAY.read(AUTO_CONFIGURATIONS).lines().toList());
  }

  @Test
  void eachSchemaFileKeepsItsPlace() throws IOException {
    assertThat(schemaFiles(RELEASE)).isNotEmpty().isSubsetOf(schemaFiles(TODAY));
  }

  private static List<String> schemaFiles(Version version) throws IOException {
    try (ZipFile jar = new ZipFile(version.starter().toFile())) {
      return jar.stream().map(ZipEntry::getName).filter(name -> name.endsWith(".sql")).toList();
    }
  }
}
