package dev.idempotent.spring.internal.codec;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.deser.BeanDeserializer;
import com.fasterxml.jackson.databind.deser.SettableBeanProperty;
import com.fasterxml.jackson.databind.exc.InvalidDefinitionException;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.NopAnnotationIntrospector;
import com.fasterxml.jackson.databind.jsonFormatVisitors.JsonFormatVisitorWrapper;
import com.fasterxml.jackson.databind.jsontype.BasicPolymorphicTypeValidator;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.BeanPropertyWriter;
import com.fasterxml.jackson.databind.ser.PropertyWriter;
import com.fasterxml.jackson.databind.ser.std.BeanSerializerBase;
import com.fasterxml.jackson.databind.util.StdDateFormat;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Member;
import java.lang.reflect.Type;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.ResolvableType;

final class Jackson2Codec extends JsonCodec {

  private static final ObjectMapper BARE =
      new ObjectMapper().configure(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES, false);

  private final ObjectMapper theirs;
  private final ObjectMapper mapper;

  Jackson2Codec(BeanFactory beans, int maxBytes) {
    super(maxBytes);
    theirs =
        beans
            .getBeanProvider(ObjectMapper.class)
            .getIfUnique(() -> new ObjectMapper().findAndRegisterModules());
    mapper =
        new Copy(theirs)
            .registerModule(
                new SimpleModule(Jackson2Codec.class.getName())
                    .addAbstractTypeMapping(Set.class, LinkedHashSet.class)
                    .addDeserializer(DeserializationContext.class, new ContextReader()))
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

  @Override
  @Nullable Accessors accessorsOf(ResolvableType type) throws IOException {
    if (!(serializerOf(type) instanceof BeanSerializerBase writer
        && deserializerOf(type) instanceof BeanDeserializer reader
        && isStandardPart(reader.getValueInstantiator())
        && !reader.getValueInstantiator().canCreateUsingDelegate())) {
      return null;
    }
    Set<Member> getters = new HashSet<>();
    Set<Member> setters = new HashSet<>();
    boolean computes = false;
    for (Iterator<PropertyWriter> all = writer.properties(); all.hasNext(); ) {
      if (!(all.next() instanceof BeanPropertyWriter out)) {
        return null;
      }
      SettableBeanProperty in = reader.findProperty(out.getFullName());
      if (in == null) {
        computes = true;
      } else if (Stream.of(out, out.getSerializer(), in, in.getValueDeserializer())
          .allMatch(JsonCodec::isStandardPart)) {
        getters.add(out.getMember().getMember());
        setters.add(in.getMember().getMember());
      } else {
        return null;
      }
    }
    return new Accessors(getters, setters, computes);
  }

  @Override
  Object serializerOf(ResolvableType type) throws IOException {
    JsonFormatVisitorWrapper.Base visitor = new JsonFormatVisitorWrapper.Base();
    mapper.acceptJsonFormatVisitor(Void.class, visitor);
    return visitor.getProvider().findValueSerializer(mapper.constructType(whole(type)));
  }

  @Override
  Object deserializerOf(ResolvableType type) throws IOException {
    return mapper
        .readValue("0", DeserializationContext.class)
        .findRootValueDeserializer(mapper.constructType(whole(type)));
  }

  @Override
  @Nullable Class<?> mixInOf(Class<?> type) {
    return mapper.findMixInClassFor(type);
  }

  @Override
  byte[] asSent(Object value) throws IOException {
    return theirs.writeValueAsBytes(value);
  }

  @Override
  byte[] writeTree(@Nullable Object tree) throws IOException {
    return BARE.writeValueAsBytes(tree);
  }

  @Override
  @Nullable Object readTree(byte[] json) throws IOException {
    return BARE.readerFor(Object.class)
        .with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
        .readValue(json);
  }

  @Override
  @Nullable Object convert(@Nullable Object value, Class<?> type) {
    return BARE.convertValue(value, type);
  }

  /** Hands out the context of a read, which alone can say which deserializer a type has. */
  private static final class ContextReader extends JsonDeserializer<DeserializationContext> {
    @Override
    public DeserializationContext deserialize(JsonParser parser, DeserializationContext context) {
      return context;
    }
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
