package dev.idempotent.spring.test;

import static dev.idempotent.spring.test.IdempotencyRequestPostProcessors.submitToken;
import static dev.idempotent.spring.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.idempotent.Idempotent;
import dev.idempotent.store.IdempotencyStore;
import dev.idempotent.store.InMemoryIdempotencyStore;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.test.web.servlet.assertj.MockMvcTester;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.context.WebApplicationContext;

@SpringBootTest(
    properties = {
      "idempotent.store=redis",
      "spring.autoconfigure.exclude=org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration",
      "spring.data.jpa.repositories.enabled=false",
      "spring.main.lazy-initialization=true"
    })
@AutoConfigureIdempotency
@Tag("slow")
class WholeApplicationTest {

  @Autowired OrderController orders;
  @Autowired Refunds refunds;
  @Autowired JdbcTemplate database;
  @Autowired IdempotencyClock clock;

  @RepeatedTest(2)
  void theTestStoreTakesThePlaceOfTheApplications() {
    assertThat(orders.place("1")).isEqualTo("placed");
    assertRefused("duplicate_request", () -> orders.place("1"));
  }

  @RepeatedTest(2)
  @Transactional
  void aDurableCallJoinsTheTestsTransaction() {
    refunds.refund("1");

    assertRefused("duplicate_request", () -> refunds.refund("1"));
    assertThat(database.queryForObject("SELECT count(*) FROM idempotent_key", int.class)).isOne();
  }

  @Test
  void aRequestGetsASubmitToken(@Autowired WebApplicationContext app) {
    MockMvcTester mvc = MockMvcTester.from(app);

    assertThat(mvc.post().uri("/visits").param("pet", "Leo")).hasStatus(400);
    assertThat(mvc.post().uri("/visits").param("pet", "Leo").with(submitToken()))
        .hasRedirectedUrl("/visits/Leo");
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

  static class Refunds {

    @Idempotent(name = "refund", key = "#id", durable = true)
    @Transactional
    public void refund(String id) {}
  }

  @TestConfiguration(proxyBeanMethods = false)
  @Import(Refunds.class)
  static class OwnStore {

    @Bean
    IdempotencyStore storeThatRefusesEveryClaim() {
      return new InMemoryIdempotencyStore(InstantSource.system(), 1);
    }
  }
}
