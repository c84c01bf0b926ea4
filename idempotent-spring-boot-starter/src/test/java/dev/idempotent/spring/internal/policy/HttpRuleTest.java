package dev.idempotent.spring.internal.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

class HttpRuleTest {
  @ParameterizedTest
  @CsvSource({
    "/v1/**, /v1, true, true",
    "v1/**, /v1/a/{id}, true, true",
    "/v1/{*rest}, /v1/**, true, true",
    "/v1/**, /v10/a, false, false",
    "/v1/**, /{version}/a, true, false",
    "/v1/a, /**, true, false",
    "/v1/*, /v1/{id:\\d+}, true, true",
    "/v1/{id:\\d+}, /v1/{id}, true, false",
    "/v1/{id:\\d+}, /v1/new, false, false",
    "/v1/*, /v1/a/b, false, false",
    "/v1/a/b, /v1/a, false, false",
    "/v1/a, /v1/a/, false, false",
    "/, '', true, true",
    "/*.json, /100%.json, true, true"
  })
  void aRuleMatchesSomeOrAllRequestsToAMapping(
      String paths, String mapping, boolean some, boolean all) {
    HttpRule rule =
        new HttpRule(
            new Binder(new MapConfigurationPropertySource(Map.of("rule.paths", paths)))
                .bindOrCreate("rule", IdempotentProperties.Rule.class));

    assertThat(rule.mayMatchSome("POST", mapping)).isEqualTo(some);
    assertThat(rule.matchesAll("POST", mapping)).isEqualTo(all);
  }
}
