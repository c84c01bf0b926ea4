package dev.idempotent.spring.internal.submit;

import dev.idempotent.spring.web.SubmitTokens;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.context.annotation.Role;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import org.springframework.web.util.HtmlUtils;
import org.thymeleaf.TemplateEngine;
import org.thymeleaf.context.ITemplateContext;
import org.thymeleaf.context.IWebContext;
import org.thymeleaf.dialect.AbstractProcessorDialect;
import org.thymeleaf.model.AttributeValueQuotes;
import org.thymeleaf.model.IModelFactory;
import org.thymeleaf.model.IProcessableElementTag;
import org.thymeleaf.processor.IProcessor;
import org.thymeleaf.processor.element.AbstractElementTagProcessor;
import org.thymeleaf.processor.element.IElementTagStructureHandler;
import org.thymeleaf.standard.StandardDialect;
import org.thymeleaf.templatemode.TemplateMode;

/**
 * Puts the hidden field into each Thymeleaf form that posts to a {@code @SubmitToken} handler. It
 * is no {@code RequestDataValueProcessor}, since an application can have only one of those, and
 * that one hears only of forms with {@code th:action}.
 */
final class TokenFieldDialect extends AbstractProcessorDialect {

  private final BeanFactory beans;

  /** It comes after the standard dialect, and so sees the form's final action and method. */
  private TokenFieldDialect(BeanFactory beans) {
    super("Submit tokens", null, StandardDialect.PROCESSOR_PRECEDENCE + 1000);
    this.beans = beans;
  }

  @Override
  public Set<IProcessor> getProcessors(String prefix) {
    return Set.of(new Forms());
  }

  private final class Forms extends AbstractElementTagProcessor {

    Forms() {
      super(TemplateMode.HTML, null, "form", false, null, false, 0);
    }

    @Override
    protected void doProcess(
        ITemplateContext context, IProcessableElementTag form, IElementTagStructureHandler page) {
      // A template without a web context, such as a mail's, is not for this request's caller.
      if (context instanceof IWebContext && needsToken(form)) {
        Map<String, String> field = new LinkedHashMap<>();
        field.put("type", "hidden");
        field.put("name", TokenCheck.FIELD);
        field.put("value", HtmlUtils.htmlEscape(beans.getBean(SubmitTokens.class).issue()));
        IModelFactory tags = context.getModelFactory();
        page.insertImmediatelyAfter(
            tags.createModel(
                tags.createStandaloneElementTag(
                    "input", field, AttributeValueQuotes.DOUBLE, false, true)),
            false);
      }
    }

    private boolean needsToken(IProcessableElementTag form) {
      String action = Objects.toString(form.getAttributeValue("action"), "");
      return "post".equalsIgnoreCase(form.getAttributeValue("method"))
          && RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes current
          && beans
              .getBean(FormTargets.class)
              .needsToken(HtmlUtils.htmlUnescape(action), current.getRequest());
    }
  }

  /** Adds the dialect to each engine. As a bean, it would reach Boot's engine but no other. */
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static final class Installer implements BeanPostProcessor {

    private final BeanFactory beans;

    Installer(BeanFactory beans) {
      this.beans = beans;
    }

    @Override
    public Object postProcessBeforeInitialization(Object bean, String beanName) {
      if (bean instanceof TemplateEngine engine) {
        engine.addDialect(new TokenFieldDialect(beans));
      }
      return bean;
    }
  }
}
