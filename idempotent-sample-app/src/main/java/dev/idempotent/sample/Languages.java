package dev.idempotent.sample;

import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.servlet.LocaleResolver;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import org.springframework.web.servlet.i18n.CookieLocaleResolver;
import org.springframework.web.servlet.i18n.LocaleChangeInterceptor;

/** Follows the browser's language until {@code ?lang=en} or {@code ?lang=zh} chooses one. */
@Configuration(proxyBeanMethods = false)
class Languages implements WebMvcConfigurer {
  @Bean
  LocaleResolver localeResolver() {
    return new CookieLocaleResolver("lang");
  }

  @Override
  public void addInterceptors(InterceptorRegistry registry) {
    var chooser = new LocaleChangeInterceptor();
    chooser.setParamName("lang");
    chooser.setIgnoreInvalidLocale(true);
    registry.addInterceptor(chooser);
  }
}
