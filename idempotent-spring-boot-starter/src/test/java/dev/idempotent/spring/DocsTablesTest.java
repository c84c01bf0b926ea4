package dev.idempotent.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.internal.guard.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.ClassPathResource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The manual's reference tables list what the code has, and nothing else. */
class DocsTablesTest {

  @Test
  void eachPropertyStandsWithItsDefault() throws IOException {
    String metadata =
        new ClassPathResource("META-INF/spring-configuration-metadata.json")
            .getContentAsString(UTF_8);
    Map<String, String> defaults = new HashMap<>();
    for (JsonNode property : JsonMapper.shared().readTree(metadata).get("properties")) {
      defaults.put(property.get("name").asString(), property.path("defaultValue").asString(""));
    }
    defaults.keySet().removeIf(name -> name.startsWith("management."));

    assertThat(
            find("(?m)^\\| `([\\w.-]+)` \\| (?:`(.+?)` )?\\|.*\\|$", page("configuration"))
                .collect(
                    toMap(
                        row -> "idempotent." + row.group(1),
                        row -> row.group(2) == null ? "" : row.group(2))))
        .containsExactlyInAnyOrderEntriesOf(defaults);
  }

  @Test
  void eachErrorCodeStandsWithItsStatus() throws IOException {
    assertThat(
            find("(?m)^\\| (\\d{3})[^|]*\\| `(\\w+)`", page("errors"))
                .map(row -> row.group(1) + " " + row.group(2)))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(ErrorCode.values()).map(code -> code.status() + " " + code.code()).toList());
  }

  @Test
  void eachMeterIsListed() throws IOException {
    List<String> registered =
        firstGroups("(?:Counter|Gauge|Timer)\\.builder\\(\\s*\"([\\w.]+)\"", mainSources());

    assertThat(firstGroups("(?m)^\\| `(idempotent\\.[\\w.]+)`", page("operations")))
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(registered);
  }

  @Test
  void eachQuotedWarningIsOneThatIsLogged() throws IOException {
    String sources = mainSources();
    List<String> quoted = firstGroups("(?m)^\\| \"(.+?)\" \\|", page("troubleshooting"));

    assertThat(quoted).isNotEmpty().allMatch(sources::contains);
  }

  @Test
  void theChineseReadmeHasTheSameCodeLinksAndFigures() throws IOException {
    String shared =
        "((?s:```(?:xml|groovy|java|yaml).*?```)|\\(docs/[\\w-]+\\.md[^)]*\\)|(?<=\\| )[\\d.,]+(?= \\|))";

    assertThat(firstGroups(shared, Files.readString(Path.of("../README.zh-CN.md"))))
        .isNotEmpty()
        .isEqualTo(firstGroups(shared, Files.readString(Path.of("../README.md"))));
  }

  private static String page(String name) throws IOException {
    return Files.readString(Path.of("../docs", name + ".md"));
  }

  private static String mainSources() throws IOException {
    StringBuilder all = new StringBuilder();
    try (Stream<Path> files = Files.walk(Path.of("src/main/java"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        all.append(Files.readString(file));
      }
    }
    return all.toString();
  }

  private static List<String> firstGroups(String pattern, String text) {
    return find(pattern, text).map(match -> match.group(1)).toList();
  }

  private static Stream<MatchResult> find(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results();
  }
}
