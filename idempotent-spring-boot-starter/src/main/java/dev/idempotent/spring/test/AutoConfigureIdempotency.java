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
 *
 * <ul>
 *   <li>It needs {@code spring-boot-starter-test}, and also replaces an {@code IdempotencyStore}
 *       bean of yours. Keys are dropped ahead of {@code @BeforeEach}.
 *   <li>The clock decides ttls, leases, the life of submit tokens and when a silent holder becomes
 *       {@code outcome_unknown}. {@code waitFor} and debounce windows pass in real time, and rows
 *       follow the database's clock.
 *   <li>Without a {@code DataSource}, memory alone guards a durable method, and a resumable one
 *       runs every step on every attempt and is not recovered. With one, the test of a resumable
 *       method must not be {@code @Transactional}.
 *   <li>In a {@code @Transactional} test, guarded calls join the test's transaction: a second call
 *       is a duplicate, and the final rollback releases the key.
 *   <li>A {@code @MockitoBean} has no proxy, so its annotations have no effect.
 *   <li>A slice without this annotation asks for no token and adds no hidden field. It needs the
 *       annotation if a template calls {@code @submitTokens}.
 * </ul>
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
