package dev.idempotent.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Keeps the manual from drifting away from code that is compiled and run. */
class DocsTest {

  private static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
  private static final Pattern SNIPPET = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL);
  private static final String GAP = "// ...";
  private static final Pattern LINK = Pattern.compile("\\]\\((?!https?:)([^)#]*)(?:#([^)]+))?\\)");

  private static List<List<String>> sources;

  @BeforeAll
  static void readSources() throws IOException {
    sources = new ArrayList<>();
    for (Path file : files(".java")) {
      sources.add(lines(Files.readString(file)));
    }
  }

  static List<Path> pages() throws IOException {
    return files(".md");
  }

  @ParameterizedTest
  @MethodSource("pages")
  void eachSnippetStandsInASourceFile(Path page) throws IOException {
    Stream<String> snippets =
        SNIPPET.matcher(Files.readString(page)).results().map(match -> match.group(1));

    assertThat(
            snippets.filter(
                snippet -> sources.stream().noneMatch(source -> holds(source, snippet))))
        .as(
            "snippets of %s that no source has line for line; mark what is left out with %s",
            page, GAP)
        .isEmpty();
  }

  @Test
  void aSnippetLeavesLinesOutOnlyWhereItSaysSo() {
    List<String> source = List.of("open();", "check();", "pay();");

    assertThat(holds(source, "open();\n// A remark.\ncheck();")).isTrue();
    assertThat(holds(source, "open();\n// ...\npay();")).isTrue();
    assertThat(holds(source, "open();\npay();")).isFalse();
    assertThat(holds(source, "pay();\n// ...\nopen();")).isFalse();
    assertThat(holds(source, "pay();\n// ...\npay();")).isFalse();
  }

  @ParameterizedTest
  @MethodSource("pages")
  void eachLinkLeadsToAFileAndHeading(Path page) throws IOException {
    for (var link : LINK.matcher(Files.readString(page)).results().toList()) {
      Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
      assertThat(target).as("a link in %s", page).exists();
      if (link.group(2) != null) {
        assertThat(
                Files.readAllLines(target).stream()
                    .filter(line -> line.startsWith("#"))
                    .map(DocsTest::anchor))
            .as("a link in %s", page)
            .contains(link.group(2));
      }
    }
  }

  private static String anchor(String heading) {
    return heading
        .replaceAll("[^\\p{L}\\p{N} _-]", "")
        .strip()
        .replace(' ', '-')
        .toLowerCase(Locale.ROOT);
  }

  /** Between its gaps, a snippet's lines must follow each other in the source too. */
  private static boolean holds(List<String> source, String snippet) {
    List<String> rest = source;
    for (String part : snippet.split(Pattern.quote(GAP), -1)) {
      List<String> wanted = lines(part);
      int start = Collections.indexOfSubList(rest, wanted);
      if (start < 0) {
        return false;
      }
      rest = rest.subList(start + wanted.size(), rest.size());
    }
    return true;
  }

  private static List<String> lines(String code) {
    return code.lines()
        .map(String::strip)
        .filter(line -> !line.isEmpty() && !line.startsWith("//"))
        .toList();
  }

  /** Stays out of build output, where files come and go while other modules are tested. */
  private static List<Path> files(String ending) throws IOException {
    List<Path> found = new ArrayList<>();
    Deque<Path> folders = new ArrayDeque<>(List.of(ROOT));
    while (!folders.isEmpty()) {
      try (DirectoryStream<Path> entries = Files.newDirectoryStream(folders.remove())) {
        for (Path entry : entries) {
          if (entry.toString().endsWith(ending)) {
            found.add(entry);
          } else if (Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)
              && !entry.endsWith("target")) {
            folders.add(entry);
          }
        }
      }
    }
    Collections.sort(found);
    return found;
  }
}
