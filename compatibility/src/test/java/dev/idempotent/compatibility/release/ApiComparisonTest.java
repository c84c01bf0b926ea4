package dev.idempotent.compatibility.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.servers.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Shows that the API gate stops each kind of break, and lets the API grow. */
class ApiComparisonTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          class A { public void a() {} }       | class A {}                                   | METHOD_REMOVED
          class A {}                           | final class A {}                             | CLASS_NOW_NOT_EXTENDABLE
          interface A { void a(); }            | interface A { void a() throws Exception; }   | METHOD_NOW_THROWS_CHECKED_EXCEPTION
          interface A {}                       | interface A { void a(); }                    | METHOD_ADDED_TO_INTERFACE
          interface A { int B = 1; }           | interface A { int B = 2; }                   | CONSTANT_CHANGED
          enum A { B, C }                      | enum A { B }                                 | FIELD_REMOVED
          @interface A { int a(); }            | @interface A {}                              | METHOD_REMOVED
          @interface A {}                      | @interface A { int a(); }                    | ATTRIBUTE_ADDED_WITHOUT_DEFAULT
          @interface A { int a() default 1; }  | @interface A { int a() default 2; }          | ATTRIBUTE_DEFAULT_CHANGED
          record A() {}                        | record A(int a) { public A() { this(0); } }  | RECORD_COMPONENTS_CHANGED
          """)
  void aBreakIsFound(String before, String after, String kind) throws IOException {
    assertThat(breaks(before, after)).anyMatch(found -> found.endsWith(kind));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          interface A {}      | interface A { default void a() {} static void b() {} }
          interface A {}      | interface A { interface B { void b(); } }
          @interface A {}     | @interface A { int a() default 1; }
          record A(int a) {}  | record A(int a) { public void b() {} }
          """)
  void anAdditionThatBreaksNobodyPasses(String before, String after) throws IOException {
    assertThat(breaks(before, after)).isEmpty();
  }

  private static Set<String> breaks(String before, String after) throws IOException {
    return new ApiComparison(List.of(jarOf(before)), List.of(jarOf(after)), List.of()).breaks();
  }

  private static Path jarOf(String type) throws IOException {
    Path sources = Scratch.directory("sources");
    Files.writeString(sources.resolve("A.java"), "package dev.idempotent; public " + type);
    return JdkTools.jar(JdkTools.compile(sources, List.of(sources)));
  }
}
