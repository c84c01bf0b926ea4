package dev.idempotent.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.servers.Child;
import dev.idempotent.servers.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** scripts/install-programs on a PATH that has nothing but bash, so it can install nothing. */
class InstallProgramsTest {
  @TempDir Path path;
  @TempDir Path cache;

  @BeforeEach
  void putBashOnThePath() throws IOException {
    Files.createSymbolicLink(path.resolve("bash"), Programs.find("bash", "bash"));
  }

  @Test
  void itNamesWhatIsMissingAndWhyItCannotInstallIt() {
    Child script = installPrograms("bash", "absent-server");

    assertThat(script.awaitExit()).isEqualTo(1);
    assertThat(script.output())
        .contains("this system has no apt-get", "with absent-server on PATH")
        .doesNotContain("bash");
  }

  @Test
  void theScriptAndTheTestsFindWhatWasFetched() throws IOException {
    Path bin = Files.createDirectories(cache.resolve("idempotent/programs/fetched-server/bin"));
    Path program = Files.createSymbolicLink(bin.resolve("fetched-server"), path.resolve("bash"));

    assertThat(installPrograms("fetched-server").awaitExit()).isZero();
    Child where = installPrograms("--where", "fetched-server");
    assertThat(where.awaitExit()).isZero();
    assertThat(where.output().strip()).isEqualTo(program.toString());
    System.setProperty("xdg.cache.home", cache.toString());
    try {
      assertThat(Programs.find("fetched-server", "fetched-server")).isEqualTo(program);
    } finally {
      System.clearProperty("xdg.cache.home");
    }
  }

  private Child installPrograms(String... args) {
    List<String> command = new ArrayList<>(List.of(args));
    command.add(0, FreshClone.CHECKOUT.resolve("scripts/install-programs").toString());
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().clear();
    builder
        .environment()
        .putAll(
            Map.of(
                "PATH", path.toString(),
                "HOME", cache.toString(),
                "XDG_CACHE_HOME", cache.toString()));
    return new Child(builder);
  }
}
