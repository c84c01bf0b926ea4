package dev.idempotent.spring.test;

import static dev.idempotent.spring.test.IdempotencyRequestPostProcessors.sameSubmitToken;
import static dev.idempotent.spring.test.IdempotencyRequestPostProcessors.submitToken;
import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.security.test.web.servlet.request.SecurityMockMvcRequestPostProcessors.csrf;
import static org.springframework.security.test.web.servlet.request.SecurityMockMvcRequestPostProcessors.user;
import static org.springframework.security.test.web.servlet.setup.SecurityMockMvcConfigurers.springSecurity;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.boot.webmvc.test.autoconfigure.WebMvcTest;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configuration.EnableWebSecurity;
import org.springframework.security.test.context.support.WithMockUser;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.test.web.servlet.assertj.MockMvcTester;
import org.springframework.test.web.servlet.request.RequestPostProcessor;
import org.springframework.web.context.WebApplicationContext;

@WebMvcTest(
    controllers = VisitController.class,
    properties = {"idempotent.token.auto-field=true", "spring.thymeleaf.prefix=classpath:/forms/"})
@AutoConfigureIdempotency
@Tag("slow")
class FormSliceTest {

  private static final String REPLAYED = "Idempotent-Replayed";

  private MockMvcTester mvc;

  @BeforeEach
  void behindSecurity(@Autowired WebApplicationContext app) {
    mvc = MockMvcTester.from(app, builder -> builder.apply(springSecurity()).build());
  }

  @Test
  @WithMockUser
  void aRequestNeedsAToken() {
    assertThat(mvc.post().uri("/visits").param("pet", "Leo").with(csrf()).with(submitToken()))
        .hasRedirectedUrl("/visits/Leo");
    assertThat(book("Leo")).hasStatus(400);
  }

  @Test
  void theOrderOfPostProcessorsDoesNotMatterAndEachRequestGetsANewToken() {
    RequestPostProcessor token = submitToken();

    assertThat(book("Leo").with(token).with(user("ann"))).hasRedirectedUrl("/visits/Leo");
    assertThat(book("Max").with(user("ann")).with(token)).hasRedirectedUrl("/visits/Max");
  }

  @Test
  void theSameTokenMakesADoubleClickAndBelongsToItsFirstUser() {
    RequestPostProcessor token = sameSubmitToken();

    assertThat(book("Leo").with(token).with(user("ann"))).doesNotContainHeader(REPLAYED);
    assertThat(book("Leo").with(token).with(user("ann")))
        .hasHeader(REPLAYED, "true")
        .flash()
        .containsEntry("message", "Your visit is booked");
    assertThat(book("Leo").with(token).with(user("bob"))).hasStatus(400);
  }

  @Test
  void mockFilesAreCompared() {
    RequestPostProcessor token = sameSubmitToken();

    assertThat(upload(1).with(token)).hasStatus(302);
    assertThat(upload(1).with(token)).hasHeader(REPLAYED, "true");
    assertThat(upload(2).with(token)).hasStatus(422);
  }

  @Test
  void templatesRender() {
    assertThat(mvc.get().uri("/pages/visit")).bodyText().contains("_submitToken", "_csrf");
    assertThat(mvc.get().uri("/pages/by-hand")).bodyText().contains("value=\"1.");
  }

  @Nested
  @AutoConfigureIdempotency(submitTokens = true)
  class WithTokensForAll {

    @Test
    void eachRequestHasOneUnlessItBringsItsOwn() {
      assertThat(book("Leo").with(user("ann"))).hasRedirectedUrl("/visits/Leo");
      assertThat(book("Max").with(user("ann"))).hasRedirectedUrl("/visits/Max");
      assertThat(book("Leo").param("_submitToken", "forged")).hasStatus(400);
    }
  }

  private MockMvcTester.MockMvcRequestBuilder book(String pet) {
    return mvc.post().uri("/visits").param("pet", pet).with(csrf());
  }

  private MockMvcTester.MockMultipartMvcRequestBuilder upload(int content) {
    return mvc.post()
        .uri("/visits?pet=Leo")
        .multipart()
        .file("photo", new byte[] {(byte) content})
        .with(csrf());
  }

  @TestConfiguration(proxyBeanMethods = false)
  @EnableWebSecurity
  static class Security {
    @Bean
    SecurityFilterChain onlyCsrf(HttpSecurity http) throws Exception {
      return http.build();
    }
  }
}
