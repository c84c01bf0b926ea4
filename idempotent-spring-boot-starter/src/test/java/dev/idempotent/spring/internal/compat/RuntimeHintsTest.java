package dev.idempotent.spring.internal.compat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.reflection;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.resource;

import dev.idempotent.Idempotent;
import dev.idempotent.spring.internal.key.Expressions;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.aot.generate.DefaultGenerationContext;
import org.springframework.aot.generate.GenerationContext;
import org.springframework.aot.generate.InMemoryGeneratedFiles;
import org.springframework.aot.generate.NameGenerator;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.aot.ApplicationContextAotGenerator;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.javapoet.ClassName;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

class RuntimeHintsTest {
  private static RuntimeHints hints;

  public record Line(String product) {}

  public record Receipt(String number) {}

  public record Unguarded(String text) {}

  public static class Document {
    Map<String, Line[]> lines;
  }

  public static class Order<T extends Comparable<T>> extends Document {
    T rank;
    Order<T> previous;

    public String getNumber() {
      return "1";
    }
  }

  public interface Orders {
    @Idempotent(key = "#order.number")
    Optional<List<Receipt>> place(Order<?> order);
  }

  public static class Shop implements Orders {
    @Override
    public Optional<List<Receipt>> place(Order<?> order) {
      return Optional.empty();
    }

    public void note(Unguarded note) {}
  }

  public record Payment(int amount) {}

  @RestController
  public static class Ruled {
    @PostMapping("/payments")
    public void pay(@RequestBody Payment payment) {}
  }

  @BeforeAll
  static void processAheadOfTime() {
    GenericApplicationContext context = new GenericApplicationContext();
    context.registerBean(Shop.class);
    context.registerBean(Ruled.class);
    TestPropertyValues.of("idempotent.http.rules[0].paths=/**").applyTo(context);
    GenerationContext generation =
        new DefaultGenerationContext(
            new NameGenerator(ClassName.get(Shop.class)), new InMemoryGeneratedFiles());
    new ApplicationContextAotGenerator().processAheadOfTime(context, generation);
    hints = generation.getRuntimeHints();
  }

  @Test
  void aKeyCanReadItsRootAndItsArgumentsProperties() {
    assertThat(Expressions.ROOT_TYPE.getDeclaredMethods())
        .filteredOn(method -> Modifier.isPublic(method.getModifiers()))
        .isNotEmpty()
        .allMatch(method -> reflection().onMethodInvocation(method).test(hints));
    assertThat(hints).matches(reflection().onMethodInvocation(Order.class, "getNumber"));
  }

  @Test
  void aFingerprintCanReadInheritedAndNestedFields() {
    assertThat(hints)
        .matches(reflection().onFieldAccess(Document.class, "lines"))
        .matches(reflection().onFieldAccess(Line.class, "product"));
  }

  @Test
  void aRulesExpressionsCanReadItsHandlersArguments() {
    assertThat(hints).matches(reflection().onMethodInvocation(Payment.class, "amount"));
  }

  @Test
  void aResultCanBeReplayed() {
    assertThat(hints)
        .matches(reflection().onMethodInvocation(Receipt.class, "number"))
        .matches(reflection().onConstructorInvocation(Receipt.class.getConstructors()[0]));
  }

  /** {@code ArchitectureTest} sees to it that these are all. */
  @ParameterizedTest
  // The libraries of these two are only on the class path of broker-tests.
  @EnumSource(mode = EnumSource.Mode.MATCH_NONE, names = "(SQS|STREAM)_.*")
  void whatWeTakeFromALibraryByNameIsKept(LibraryMember member) {
    assertThat(hints)
        .matches(
            member.probe() instanceof Method method
                ? reflection().onMethodInvocation(method)
                : reflection().onFieldAccess((Field) member.probe()));
  }

  @Test
  void whatNoGuardedMethodUsesIsLeftOut() {
    assertThat(hints).matches(reflection().onType(Unguarded.class).negate());
  }

  @Test
  void everyResourceThatWeShipCanBeLoaded() throws IOException {
    Path root = Path.of("src/main/resources");
    try (Stream<Path> files = Files.walk(root)) {
      assertThat(files.filter(Files::isRegularFile).map(file -> root.relativize(file).toString()))
          .filteredOn(name -> !name.startsWith("META-INF"))
          .isNotEmpty()
          .allMatch(name -> resource().forResource(name).test(hints));
    }
  }
}
