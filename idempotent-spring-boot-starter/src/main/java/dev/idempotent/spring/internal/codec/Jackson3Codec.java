package dev.idempotent.spring.internal.codec;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.ALWAYS;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.OutputStream;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.cfg.MapperBuilder;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.exc.InvalidDefinitionException;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.NopAnnotationIntrospector;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.BasicPolymorphicTypeValidator;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.util.StdDateFormat;

final class Jackson3Codec extends JsonCodec {

  private final JsonMapper mapper;

  Jackson3Codec(BeanFactory beans, int maxBytes) {
    super(maxBytes);
    mapper =
        beans
            .getBeanProvider(JsonMapper.class)
            .getIfUnique(JsonMapper::shared)
            .rebuild()
            .addModule(new ForStorage())
            .enable(MapperFeature.ALLOW_FINAL_FIELDS_AS_MUTATORS)
            .changeDefaultPropertyInclusion(theirs -> JsonInclude.Value.construct(ALWAYS, ALWAYS))
            .defaultDateFormat(new StdDateFormat())
            .enable(DateTimeFeature.WRITE_DATES_WITH_ZONE_ID)
            .disable(
                DateTimeFeature.WRITE_DATES_AS_TIMESTAMPS,
                DateTimeFeature.WRITE_DURATIONS_AS_TIMESTAMPS,
                DateTimeFeature.WRITE_DATES_WITH_CONTEXT_TIME_ZONE,
                DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
            .disable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
            .disable(
                SerializationFeature.INDENT_OUTPUT,
                SerializationFeature.WRAP_ROOT_VALUE,
                SerializationFeature.FAIL_ON_EMPTY_BEANS)
            .disable(
                DeserializationFeature.UNWRAP_ROOT_VALUE,
                DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
                DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            .build();
  }

  static boolean hasBean(BeanFactory beans) {
    return beans.getBeanProvider(JsonMapper.class).getIfUnique() != null;
  }

  @Override
  void write(Object value, Type type, OutputStream out) {
    mapper.writerFor(mapper.constructType(type)).writeValue(out, value);
  }

  @Override
  public @Nullable Object decode(byte[] stored, Type type) {
    return mapper.readValue(stored, mapper.constructType(type));
  }

  @Override
  @Nullable String faultOfDefinition(Exception failure) {
    return failure instanceof InvalidDefinitionException fault ? fault.getOriginalMessage() : null;
  }

  /** A module, and the last, since others such as Spring Security's switch typing on in theirs. */
  private static final class ForStorage extends SimpleModule {
    private static final long serialVersionUID = 1L;

    @Override
    public void setupModule(SetupContext context) {
      ((MapperBuilder<?, ?>) context.getOwner())
          .deactivateDefaultTyping()
          .polymorphicTypeValidator(BasicPolymorphicTypeValidator.builder().build());
      context.insertAnnotationIntrospector(new StoredAccess());
    }
  }

  private static final class StoredAccess extends NopAnnotationIntrospector {
    private static final long serialVersionUID = 1L;

    @Override
    public JsonProperty.@Nullable Access findPropertyAccess(
        MapperConfig<?> config, Annotated member) {
      return storedAccess(member.getAnnotation(JsonProperty.class));
    }
  }
}
