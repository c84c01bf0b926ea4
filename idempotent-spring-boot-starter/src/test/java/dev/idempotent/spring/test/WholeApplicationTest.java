package dev.idempotent.spring.test;

import static dev.idempotent.spring.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.idempotent.store.IdempotencyStore;
import dev.idempotent.store.InMemoryIdempotencyStore;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.context.annotation.Bean;

@SpringBootTest(properties = "idempotent.store=redis")
@AutoConfigureIdempotency
class WholeApplicationTest {

  @Autowired OrderController orders;
  @Autowired IdempotencyClock clock;

  @RepeatedTest(2)
  void theTestStoreTakesThePlaceOfTheApplications() {
    assertThat(orders.place("1")).isEqualTo("placed");
    assertRefused("duplicate_request", () -> orders.place("1"));
  }

  @Test
  void theClockDoesNotGoBack() {
    assertThatIllegalArgumentException().isThrownBy(() -> clock.advance(Duration.ofSeconds(-1)));
  }

  @Test
  void slicesGetEveryAutoConfigurationButThatOfRedis() {
    assertThat(imports(AutoConfiguration.class))
        .filteredOn(name -> name.startsWith("dev.idempotent.") && !name.contains("Redis"))
        .isNotEmpty()
        .isSubsetOf(imports(AutoConfigureIdempotency.class));
  }

  private List<String> imports(Class<?> annotation) {
    return ImportCandidates.load(annotation, getClass().getClassLoader()).getCandidates();
  }

  @TestConfiguration(proxyBeanMethods = false)
  static class OwnStore {

    @Bean
    IdempotencyStore storeThatRefusesEveryClaim() {
      return new InMemoryIdempotencyStore(InstantSource.system(), 1);
    }
  }
}
