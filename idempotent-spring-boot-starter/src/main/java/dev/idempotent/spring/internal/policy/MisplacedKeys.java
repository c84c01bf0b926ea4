package dev.idempotent.spring.internal.policy;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.context.properties.ConfigurationPropertiesBindHandlerAdvisor;
import org.springframework.boot.context.properties.bind.AbstractBindHandler;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.context.annotation.Role;

/**
 * Keeps an encryption key that stands in the wrong place out of the binder's error, which would
 * quote it. The binder gets a key without an id instead, and that stops the start with a harmless
 * message.
 */
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
final class MisplacedKeys implements ConfigurationPropertiesBindHandlerAdvisor {
  static final ConfigurationPropertyName KEYS =
      ConfigurationPropertyName.of("idempotent.encryption.keys");

  private static final Map<String, String> WITHOUT_ID = Map.of("", "");

  @Override
  public BindHandler apply(BindHandler parent) {
    return new AbstractBindHandler(parent) {
      @Override
      public @Nullable Object onFailure(
          ConfigurationPropertyName name, Bindable<?> target, BindContext context, Exception error)
          throws Exception {
        if (name.isParentOf(KEYS)) {
          return new IdempotentProperties.EncryptionKeys(null, WITHOUT_ID);
        }
        return name.equals(KEYS) ? WITHOUT_ID : super.onFailure(name, target, context, error);
      }
    };
  }
}
