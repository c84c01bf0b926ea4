package dev.idempotent.spring.internal.codec;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.ALWAYS;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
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
import tools.jackson.core.JsonParser;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.cfg.MapperBuilder;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.deser.SettableBeanProperty;
import tools.jackson.databind.deser.bean.BeanDeserializer;
import tools.jackson.databind.exc.InvalidDefinitionException;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.NopAnnotationIntrospector;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsonFormatVisitors.JsonFormatVisitorWrapper;
import tools.jackson.databind.jsontype.BasicPolymorphicTypeValidator;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.ser.BeanPropertyWriter;
import tools.jackson.databind.ser.PropertyWriter;
import tools.jackson.databind.ser.bean.BeanSerializerBase;
import tools.jackson.databind.util.StdDateFormat;

final class Jackson3Codec extends JsonCodec {

  private static final JsonMapper BARE = new JsonMapper();

  private final JsonMapper theirs;
  private final JsonMapper mapper;

  Jackson3Codec(BeanFactory beans, int maxBytes) {
    super(maxBytes);
    theirs = beans.getBeanProvider(JsonMapper.class).getIfUnique(JsonMapper::shared);
    mapper =
        theirs
            .rebuild()
            .addModule(
                new SimpleModule(Jackson3Codec.class.getName())
                    .addAbstractTypeMapping(Set.class, LinkedHashSet.class)
                    .addDeserializer(DeserializationContext.class, new ContextReader()))
            .addModule(new ForStorage())
            .enable(MapperFeature.ALLOW_FINAL_FIELDS_AS_MUTATORS)
            .changeDefaultPropertyInclusion(any -> JsonInclude.Value.construct(ALWAYS, ALWAYS))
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

  @Override
  @Nullable Accessors accessorsOf(ResolvableType type) {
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
  Object serializerOf(ResolvableType type) {
    JsonFormatVisitorWrapper.Base visitor = new JsonFormatVisitorWrapper.Base();
    mapper.acceptJsonFormatVisitor(Void.class, visitor);
    return visitor.getContext().findValueSerializer(mapper.constructType(whole(type)));
  }

  @Override
  Object deserializerOf(ResolvableType type) {
    return mapper
        .readValue("0", DeserializationContext.class)
        .findRootValueDeserializer(mapper.constructType(whole(type)));
  }

  @Override
  @Nullable Class<?> mixInOf(Class<?> type) {
    return mapper.serializationConfig().findMixInClassFor(type);
  }

  @Override
  byte[] asSent(Object value) {
    return theirs.writeValueAsBytes(value);
  }

  @Override
  byte[] writeTree(@Nullable Object tree) {
    return BARE.writeValueAsBytes(tree);
  }

  @Override
  @Nullable Object readTree(byte[] json) {
    return BARE.readerFor(Object.class)
        .with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
        .readValue(json);
  }

  @Override
  @Nullable Object convert(@Nullable Object value, Class<?> type) {
    return BARE.convertValue(value, type);
  }

  /** Hands out the context of a read, which alone can say which deserializer a type has. */
  private static final class ContextReader extends ValueDeserializer<DeserializationContext> {
    @Override
    public DeserializationContext deserialize(JsonParser parser, DeserializationContext context) {
      return context;
    }
  }

  /** Added last, since other modules, such as Spring Security's, switch default typing on. */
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
