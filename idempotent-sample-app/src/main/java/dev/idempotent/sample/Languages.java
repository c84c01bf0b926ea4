package dev.idempotent.sample;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.servlet.LocaleResolver;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import org.springframework.web.servlet.i18n.AcceptHeaderLocaleResolver;
import org.springframework.web.servlet.i18n.CookieLocaleResolver;
import org.springframework.web.servlet.i18n.LocaleChangeInterceptor;

/**
 * Follows the browser until {@code ?lang=en} or {@code ?lang=zh} chooses a language. Any other
 * language counts as English, or the validator would speak it in an English page.
 */
@Configuration(proxyBeanMethods = false)
class Languages implements WebMvcConfigurer {
  @Bean
  LocaleResolver localeResolver() {
    var browser = new AcceptHeaderLocaleResolver();
    browser.setSupportedLocales(List.of(Locale.ENGLISH, Locale.CHINESE));
    browser.setDefaultLocale(Locale.ENGLISH);
    var choice = new CookieLocaleResolver("shop-language");
    choice.setCookieMaxAge(Duration.ofDays(365));
    choice.setDefaultLocaleFunction(browser::resolveLocale);
    return choice;
  }

  @Override
  public void addInterceptors(InterceptorRegistry registry) {
    var chooser =
        new LocaleChangeInterceptor() {
          @Override
          protected Locale parseLocaleValue(String language) {
            return language.startsWith("zh") ? Locale.CHINESE : Locale.ENGLISH;
          }
        };
    chooser.setParamName("lang");
    registry.addInterceptor(chooser);
  }
}
