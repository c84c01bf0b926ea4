package dev.idempotent.spring.internal.submit;

import dev.idempotent.OnDuplicate;
import dev.idempotent.internal.guard.Guard;
import dev.idempotent.spring.internal.policy.ConditionalOnIdempotentEnabled;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import dev.idempotent.spring.internal.policy.Policy;
import dev.idempotent.spring.internal.run.Calls;
import dev.idempotent.spring.internal.run.Driver;
import dev.idempotent.spring.internal.run.Front;
import dev.idempotent.spring.internal.run.GuardedInvocation;
import dev.idempotent.spring.web.SubmitTokens;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.http.CacheControl;
import org.springframework.http.MediaType;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;
import org.springframework.web.servlet.handler.MappedInterceptor;
import org.thymeleaf.TemplateEngine;

/** Repeat submits, one-time tokens and debouncing. */
@Import({
  SignedTokens.class,
  SubmitBeans.Mvc.class,
  SubmitBeans.AutoField.class,
  SubmitBeans.TokenEndpoint.class
})
public final class SubmitBeans {

  /** Templates call this bean by its name. */
  @Bean
  @ConditionalOnMissingBean
  SubmitTokens submitTokens(SignedTokens tokens, Optional<PageTokens> onMvc) {
    return onMvc.isPresent() ? onMvc.get()::issue : tokens::issue;
  }

  @Bean
  Front idempotentSubmitTokenFront(
      SignedTokens tokens, Driver driver, Optional<RedirectReplay> onMvc) {
    // Not a method reference, which would load the servlet API where it is absent.
    return new Front(
        Policy.Type.SUBMIT_TOKEN,
        invocation -> {
          GuardedInvocation checked = TokenCheck.start(invocation, tokens);
          return invocation.policy().operation().onDuplicate() == OnDuplicate.REPLAY
                  && onMvc.isPresent()
              ? onMvc.get().invoke(checked)
              : driver.invoke(checked);
        });
  }

  @Bean
  @ConditionalOnBooleanProperty("idempotent.token.auto-field")
  @ConditionalOnMissingClass("org.thymeleaf.TemplateEngine")
  SmartInitializingSingleton idempotentAutoFieldWarning() {
    return () ->
        LogFactory.getLog(SubmitBeans.class)
            .warn(
                "idempotent.token.auto-field has no effect without Thymeleaf. Give each form a hidden field _submitToken, with a value from SubmitTokens.issue().");
  }

  @Bean
  Front idempotentNoRepeatSubmitFront(Driver driver) {
    return new Front(Policy.Type.NO_REPEAT_SUBMIT, driver::invoke);
  }

  @Bean
  Front idempotentDebounceFront(IdempotentProperties properties, Guard guard, Calls calls) {
    return new Front(
        Policy.Type.DEBOUNCE, new Debouncer(guard.store(), properties.storeTimeout(), calls));
  }

  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
  @ConditionalOnClass(HandlerExceptionResolver.class)
  @Import({PageTokens.class, RedirectReplay.class, RedirectReplay.Resolver.class})
  static final class Mvc {

    @Bean
    MappedInterceptor idempotentRenderingWatch() {
      return new MappedInterceptor(null, new PageTokens.RenderingWatch());
    }

    @Bean
    MappedInterceptor idempotentRedirectEnd() {
      return new MappedInterceptor(null, new RedirectReplay.RequestEnd());
    }
  }

  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
  @ConditionalOnClass({HandlerExceptionResolver.class, TemplateEngine.class})
  @ConditionalOnIdempotentEnabled
  @ConditionalOnBooleanProperty("idempotent.token.auto-field")
  @Import({FormTargets.class, TokenFieldDialect.Installer.class})
  static final class AutoField {}

  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
  @ConditionalOnClass(RouterFunction.class)
  @ConditionalOnBooleanProperty("idempotent.token.endpoint-enabled")
  static final class TokenEndpoint {
    /** It is no controller, so that no component scan can switch it on. */
    @Bean
    @ConditionalOnMissingBean(name = "idempotentTokenEndpoint")
    RouterFunction<ServerResponse> idempotentTokenEndpoint(SubmitTokens tokens) {
      return RouterFunctions.route()
          .POST(
              "/idempotent/tokens",
              request ->
                  ServerResponse.ok()
                      .cacheControl(CacheControl.noStore())
                      .contentType(MediaType.APPLICATION_JSON)
                      .body(Map.of("token", tokens.issue())))
          .build();
    }
  }
}
