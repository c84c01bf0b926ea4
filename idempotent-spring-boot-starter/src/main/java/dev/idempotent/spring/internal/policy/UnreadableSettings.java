package dev.idempotent.spring.internal.policy;

import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.context.properties.ConfigurationPropertiesBindHandlerAdvisor;
import org.springframework.boot.context.properties.bind.AbstractBindHandler;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.context.annotation.Role;
import org.springframework.core.NestedExceptionUtils;

/**
 * Turns an unreadable value of an operation's setting into a warning, unless the setting is {@link
 * Setting#basic}. Version 0.1 ignores the others, and what starts there must start here.
 */
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
final class UnreadableSettings implements ConfigurationPropertiesBindHandlerAdvisor {
  private static final ConfigurationPropertyName OPERATIONS =
      ConfigurationPropertyName.of("idempotent.operations");

  @Override
  public BindHandler apply(BindHandler parent) {
    return new AbstractBindHandler(parent) {
      @Override
      public @Nullable Object onFailure(
          ConfigurationPropertyName name, Bindable<?> target, BindContext context, Exception error)
          throws Exception {
        String setting = name.getLastElement(ConfigurationPropertyName.Form.DASHED);
        if (!OPERATIONS.isParentOf(name.getParent())
            || Setting.basic().stream().anyMatch(basic -> basic.toString().equals(setting))) {
          return super.onFailure(name, target, context, error);
        }
        LogFactory.getLog(UnreadableSettings.class)
            .warn(
                name
                    + " has no effect until its value is corrected: "
                    + NestedExceptionUtils.getMostSpecificCause(error).getMessage());
        return null;
      }
    };
  }
}
