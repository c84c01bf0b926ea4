package dev.idempotent.spring.test;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.test.context.TestPropertySource;

/**
 * Brings all the annotations into a test slice such as {@code @WebMvcTest}, or takes a
 * {@code @SpringBootTest} off Redis. Keys are kept in memory and dropped before each test, and they
 * age only when the test moves the {@link IdempotencyClock} bean.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@ImportAutoConfiguration
@TestPropertySource(properties = "idempotent.store=memory")
public @interface AutoConfigureIdempotency {

  /**
   * Whether each request that brings no submit token gets a new one, as if by {@link
   * IdempotencyRequestPostProcessors#submitToken()}.
   */
  boolean submitTokens() default false;
}
