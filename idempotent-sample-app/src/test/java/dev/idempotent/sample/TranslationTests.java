package dev.idempotent.sample;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.support.PropertiesLoaderUtils;

class TranslationTests {
  @ParameterizedTest
  @ValueSource(strings = {"messages", "demo/messages"})
  void everyEnglishTextHasAChineseOne(String bundle) throws IOException {
    assertThat(keys(bundle + "_zh")).isEqualTo(keys(bundle)).isNotEmpty();
  }

  private static Set<String> keys(String file) throws IOException {
    return PropertiesLoaderUtils.loadProperties(new ClassPathResource(file + ".properties"))
        .stringPropertyNames();
  }
}
