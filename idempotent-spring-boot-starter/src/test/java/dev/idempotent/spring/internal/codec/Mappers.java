package dev.idempotent.spring.internal.codec;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import java.io.IOException;
import java.math.BigDecimal;
import java.text.SimpleDateFormat;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.function.Function;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;

/** An application's mapper in each version of Jackson, and serializers that it may have. */
enum Mappers {
  JACKSON_2 {
    @Override
    ObjectMapper usual() {
      return new ObjectMapper()
          .registerModules(new JavaTimeModule(), new Jdk8Module())
          .setDefaultPropertyInclusion(JsonInclude.Include.NON_NULL)
          .setDateFormat(new SimpleDateFormat("yyyy-MM-dd"));
    }

    @Override
    <T> Object writing(Class<T> type, Function<T, Object> how) {
      return usual()
          .registerModule(
              new com.fasterxml.jackson.databind.module.SimpleModule()
                  .addSerializer(type, new Writer2<>(how)));
    }

    @Override
    Object withoutSeconds() {
      return usual()
          .registerModule(
              new com.fasterxml.jackson.databind.module.SimpleModule()
                  .addSerializer(
                      LocalDateTime.class,
                      new com.fasterxml.jackson.datatype.jsr310.ser.LocalDateTimeSerializer(
                          MINUTES)));
    }

    @Override
    Object mixing(Class<?> type, Class<?> mixIn) {
      return usual().addMixIn(type, mixIn);
    }

    @Override
    Object tree(Object value) {
      return usual()
          .configure(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES, false)
          .valueToTree(value);
    }

    @Override
    String send(Object value) throws IOException {
      return usual().writeValueAsString(value);
    }
  },

  JACKSON_3 {
    @Override
    JsonMapper usual() {
      return JsonMapper.builder()
          .changeDefaultPropertyInclusion(
              all -> all.withValueInclusion(JsonInclude.Include.NON_NULL))
          .defaultDateFormat(new SimpleDateFormat("yyyy-MM-dd"))
          .build();
    }

    @Override
    <T> Object writing(Class<T> type, Function<T, Object> how) {
      return with(new SimpleModule().addSerializer(type, new Writer3<>(how)));
    }

    @Override
    Object withoutSeconds() {
      return with(
          new SimpleModule()
              .addSerializer(
                  LocalDateTime.class,
                  new tools.jackson.databind.ext.javatime.ser.LocalDateTimeSerializer(MINUTES)));
    }

    @Override
    Object mixing(Class<?> type, Class<?> mixIn) {
      return usual().rebuild().addMixIn(type, mixIn).build();
    }

    @Override
    Object tree(Object value) {
      return usual().valueToTree(value);
    }

    @Override
    String send(Object value) {
      return usual().writeValueAsString(value);
    }

    private Object with(SimpleModule module) {
      return usual().rebuild().addModule(module).build();
    }
  };

  private static final DateTimeFormatter MINUTES =
      DateTimeFormatter.ofPattern("yyyy-MM-dd'T'HH:mm");

  abstract Object usual();

  /** Returns a mapper with an application-wide serializer. */
  abstract <T> Object writing(Class<T> type, Function<T, Object> how);

  /** Returns a mapper with one of Jackson's own serializers, set up to lose something. */
  abstract Object withoutSeconds();

  abstract Object mixing(Class<?> type, Class<?> mixIn);

  /** Returns the value as a {@code JsonNode}. */
  abstract Object tree(Object value);

  /** Returns what a client is sent. */
  abstract String send(Object value) throws IOException;

  static DefaultListableBeanFactory beans(Object bean) {
    DefaultListableBeanFactory beans = new DefaultListableBeanFactory();
    beans.registerSingleton("bean", bean);
    return beans;
  }

  private static String mask(String phone) {
    return phone.replaceAll("(\\d{3})\\d{4}(\\d{4})", "$1****$2");
  }

  static class Writer2<T> extends JsonSerializer<T> {
    private final Function<T, Object> how;

    Writer2(Function<T, Object> how) {
      this.how = how;
    }

    @Override
    public void serialize(
        T value, com.fasterxml.jackson.core.JsonGenerator out, SerializerProvider provider)
        throws IOException {
      Object written = how.apply(value);
      if (written instanceof BigDecimal number) {
        out.writeNumber(number);
      } else {
        out.writeString((String) written);
      }
    }
  }

  static class Writer3<T> extends ValueSerializer<T> {
    private final Function<T, Object> how;

    Writer3(Function<T, Object> how) {
      this.how = how;
    }

    @Override
    public void serialize(T value, JsonGenerator out, SerializationContext context) {
      Object written = how.apply(value);
      if (written instanceof BigDecimal number) {
        out.writeNumber(number);
      } else {
        out.writeString((String) written);
      }
    }
  }

  static class Units2 extends Writer2<Long> {
    Units2() {
      super(cents -> BigDecimal.valueOf(cents, 2));
    }
  }

  static class Units3 extends Writer3<Long> {
    Units3() {
      super(cents -> BigDecimal.valueOf(cents, 2));
    }
  }

  static class Mask2 extends Writer2<String> {
    Mask2() {
      super(Mappers::mask);
    }
  }

  static class Mask3 extends Writer3<String> {
    Mask3() {
      super(Mappers::mask);
    }
  }
}
