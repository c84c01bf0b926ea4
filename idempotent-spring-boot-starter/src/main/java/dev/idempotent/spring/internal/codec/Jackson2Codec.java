package dev.idempotent.spring.internal.codec;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.exc.InvalidDefinitionException;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.NopAnnotationIntrospector;
import com.fasterxml.jackson.databind.jsontype.BasicPolymorphicTypeValidator;
import com.fasterxml.jackson.databind.util.StdDateFormat;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;

final class Jackson2Codec extends JsonCodec {

  private final ObjectMapper mapper;

  Jackson2Codec(BeanFactory beans, int maxBytes) {
    super(maxBytes);
    mapper =
        new Copy(
                beans
                    .getBeanProvider(ObjectMapper.class)
                    .getIfUnique(() -> new ObjectMapper().findAndRegisterModules()))
            .deactivateDefaultTyping()
            .setPolymorphicTypeValidator(BasicPolymorphicTypeValidator.builder().build())
            .setDefaultPropertyInclusion(JsonInclude.Include.ALWAYS)
            .setDateFormat(new StdDateFormat())
            .enable(SerializationFeature.WRITE_DATES_WITH_ZONE_ID)
            .disable(JsonGenerator.Feature.WRITE_BIGDECIMAL_AS_PLAIN)
            .disable(
                SerializationFeature.WRITE_DATES_AS_TIMESTAMPS,
                SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS,
                SerializationFeature.WRITE_DATES_WITH_CONTEXT_TIME_ZONE,
                SerializationFeature.INDENT_OUTPUT,
                SerializationFeature.WRAP_ROOT_VALUE,
                SerializationFeature.FAIL_ON_EMPTY_BEANS)
            .disable(
                DeserializationFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE,
                DeserializationFeature.UNWRAP_ROOT_VALUE,
                DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
                DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES);
    mapper.setConfig(
        mapper.getDeserializationConfig().withInsertedAnnotationIntrospector(new StoredAccess()));
  }

  static boolean hasBean(BeanFactory beans) {
    return beans.getBeanProvider(ObjectMapper.class).getIfUnique() != null;
  }

  @Override
  void write(Object value, Type type, OutputStream out) throws IOException {
    mapper.writerFor(mapper.constructType(type)).writeValue(out, value);
  }

  @Override
  public @Nullable Object decode(byte[] stored, Type type) throws IOException {
    return mapper.readValue(stored, mapper.constructType(type));
  }

  @Override
  @Nullable String faultOfDefinition(Exception failure) {
    return failure instanceof InvalidDefinitionException fault ? fault.getOriginalMessage() : null;
  }

  private static final class StoredAccess extends NopAnnotationIntrospector {
    private static final long serialVersionUID = 1L;

    @Override
    public JsonProperty.@Nullable Access findPropertyAccess(Annotated member) {
      return storedAccess(member.getAnnotation(JsonProperty.class));
    }
  }

  /** Unlike {@code copy()}, this also takes an application's own subclass of the mapper. */
  private static final class Copy extends ObjectMapper {
    private static final long serialVersionUID = 1L;

    Copy(ObjectMapper original) {
      super(original);
    }
  }
}
