package dev.idempotent.spring.internal.compat;

import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.function.Supplier;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.ReflectionHints;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Every method and field of another library that we know by name, because it is hidden or because a
 * proxy has to recognize it. No compiler notices when one is renamed, so its user asks for it at
 * start-up: with {@link #probe} if it cannot do without, else with {@link #isPresentElseWarn}.
 */
public enum LibraryMember {
  WEB_ASYNC_TASK_CALLABLE(Owner.WEB_ASYNC_TASK, "callable", LibraryMember.FIELD),
  KAFKA_REGISTER(Owner.KAFKA_REGISTRY, "registerListenerContainer", 2),
  KAFKA_HANDLER(Owner.KAFKA_ADAPTER, "handlerMethod", LibraryMember.FIELD),
  KAFKA_ACK(Owner.ACKNOWLEDGMENT, "acknowledge", 0),
  KAFKA_NACK(Owner.ACKNOWLEDGMENT, "nack", 1),
  KAFKA_COMMIT_SYNC(Owner.KAFKA_CONSUMER, "commitSync", 0),
  KAFKA_COMMIT_ASYNC(Owner.KAFKA_CONSUMER, "commitAsync", 0),
  RABBIT_REGISTER(Owner.RABBIT_REGISTRY, "registerListenerContainer", 2),
  RABBIT_ADVICE_CHAIN(Owner.RABBIT_CONTAINER, "getAdviceChain", 0),
  RABBIT_REQUEUES(Owner.RABBIT_CONTAINER, "isDefaultRequeueRejected", 0),
  RABBIT_ACK(Owner.CHANNEL, "basicAck", 2),
  RABBIT_NACK(Owner.CHANNEL, "basicNack", 3),
  RABBIT_REJECT(Owner.CHANNEL, "basicReject", 2),
  RABBIT_RECOVER(Owner.CHANNEL, "basicRecover", 0),
  RABBIT_MANAGER(Owner.RABBIT_CONTAINER, "getTransactionManager", 0),
  RABBIT_INITIALIZED(Owner.RABBIT_CONTAINER, "initialized", LibraryMember.FIELD),
  JMS_REGISTER(Owner.JMS_REGISTRY, "registerListenerContainer", 2),
  JMS_MANAGER(Owner.JMS_CONTAINER, "getTransactionManager", 0),
  SQS_REGISTER(Owner.SQS_REGISTRY, "registerListenerContainer", 1),
  STREAM_GET_BINDER(Owner.BINDER_FACTORY, "getBinder", 2),
  STREAM_CUSTOMIZER(Owner.BINDER, "consumerCustomizer", LibraryMember.FIELD),
  STREAM_KAFKA_CONTAINER(Owner.KAFKA_INBOUND, "messageListenerContainer", LibraryMember.FIELD),
  STREAM_RABBIT_CONTAINER(Owner.AMQP_ADAPTER, "messageListenerContainer", LibraryMember.FIELD),
  NETTY_EVENT_LOOP(Owner.EXECUTOR_MAP, "currentExecutor", 0),
  LETTUCE_SET_SLOTS(Owner.CLUSTER_CONNECTION, "setPartitions", 1),
  HIBERNATE_UNPROXY(Owner.HIBERNATE, "unproxy", 1),
  // Java cannot spell these names.
  KOTLIN_RESULT_BOX(Owner.KOTLIN_RESULT, "box-impl", 1),
  KOTLIN_RESULT_UNBOX(Owner.KOTLIN_RESULT, "unbox-impl", 0),
  JPA_OPEN_SESSION(Owner.JPA_HOLDER, "getEntityManager", 0),
  JPA_DELEGATE(Owner.ENTITY_MANAGER, "getDelegate", 0),
  HIBERNATE_COORDINATOR(Owner.HIBERNATE_SESSION, "getJdbcCoordinator", 0),
  HIBERNATE_CONNECTION(Owner.JDBC_COORDINATOR, "getLogicalConnection", 0),
  HIBERNATE_DISCONNECT(Owner.LOGICAL_CONNECTION, "manualDisconnect", 0),
  // Read as a bean property for durable methods, which are refused if their manager lacks it.
  JDBC_DATA_SOURCE(Owner.JDBC_MANAGER, "getDataSource", 0),
  JPA_DATA_SOURCE(Owner.JPA_MANAGER, "getDataSource", 0);

  private static final int FIELD = -1;

  private final Owner owner;
  private final String member;

  @SuppressWarnings("ImmutableEnumChecker") // Looked up once, since most libraries are optional.
  private final Supplier<Member> found;

  LibraryMember(Owner owner, String member, int parameters) {
    this.owner = owner;
    this.member = member;
    this.found = SingletonSupplier.of(() -> find(parameters));
  }

  /** Returns the member, or throws an {@link IllegalArgumentException} that names what is gone. */
  public Member probe() {
    return found.get();
  }

  /** Returns whether the member exists. If not, logs that and what happens instead. */
  public boolean isPresentElseWarn(String fallback) {
    try {
      probe();
      return true;
    } catch (IllegalArgumentException missing) {
      LogFactory.getLog(getClass()).warn(missing.getMessage() + ". Until then, " + fallback);
      return false;
    }
  }

  /** Returns whether a call that a proxy sees is of this method, or of an overload of it. */
  public boolean is(Method called) {
    return called.getName().equals(member);
  }

  /** Calls the method, on null if it is static. */
  public @Nullable Object call(@Nullable Object target, @Nullable Object... arguments) {
    return ReflectionUtils.invokeMethod((Method) probe(), target, arguments);
  }

  /** Returns whether the object is of the class that has this member, which may be absent. */
  public boolean isIn(@Nullable Object target) {
    ClassLoader loader = getClass().getClassLoader();
    return ClassUtils.isPresent(owner.type, loader)
        && ClassUtils.resolveClassName(owner.type, loader).isInstance(target);
  }

  /** Reads the field. */
  public @Nullable Object get(Object target) {
    return ReflectionUtils.getField((Field) probe(), target);
  }

  /** Sets the field. */
  public void set(Object target, Object value) {
    ReflectionUtils.setField((Field) probe(), target, value);
  }

  /** Keeps the members in a native image. */
  public static void registerHints(ReflectionHints hints) {
    for (LibraryMember each : values()) {
      try {
        if (each.probe() instanceof Method method) {
          hints.registerMethod(method, ExecutableMode.INVOKE);
        } else {
          hints.registerField((Field) each.probe());
        }
      } catch (IllegalArgumentException absent) {
        // The application does not have this library, or else its start-up will complain.
      }
    }
  }

  private Member find(int parameters) {
    try {
      Class<?> type = ClassUtils.forName(owner.type, getClass().getClassLoader());
      var match =
          parameters == FIELD
              ? type.getDeclaredField(member)
              : Arrays.stream(ReflectionUtils.getAllDeclaredMethods(type))
                  .filter(method -> is(method) && method.getParameterCount() == parameters)
                  .findFirst()
                  .orElseThrow(() -> new NoSuchMethodException(member));
      match.setAccessible(true);
      return match;
    } catch (ReflectiveOperationException | LinkageError | RuntimeException failure) {
      throw new IllegalArgumentException(
          "This version of %s has no usable %s.%s; use the version that Spring Boot manages, or a newer idempotent starter"
              .formatted(owner.library, owner.type, member),
          failure);
    }
  }

  private enum Owner {
    WEB_ASYNC_TASK("spring-web", "org.springframework.web.context.request.async.WebAsyncTask"),
    KAFKA_REGISTRY(
        "spring-kafka", "org.springframework.kafka.config.KafkaListenerEndpointRegistry"),
    KAFKA_ADAPTER(
        "spring-kafka",
        "org.springframework.kafka.listener.adapter.MessagingMessageListenerAdapter"),
    ACKNOWLEDGMENT("spring-kafka", "org.springframework.kafka.support.Acknowledgment"),
    RABBIT_REGISTRY(
        "spring-rabbit", "org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry"),
    RABBIT_CONTAINER(
        "spring-rabbit",
        "org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer"),
    CHANNEL("amqp-client", "com.rabbitmq.client.Channel"),
    KAFKA_CONSUMER("kafka-clients", "org.apache.kafka.clients.consumer.Consumer"),
    JMS_REGISTRY("spring-jms", "org.springframework.jms.config.JmsListenerEndpointRegistry"),
    JMS_CONTAINER(
        "spring-jms", "org.springframework.jms.listener.AbstractPollingMessageListenerContainer"),
    SQS_REGISTRY(
        "spring-cloud-aws-sqs", "io.awspring.cloud.sqs.listener.MessageListenerContainerRegistry"),
    BINDER_FACTORY("spring-cloud-stream", "org.springframework.cloud.stream.binder.BinderFactory"),
    BINDER(
        "spring-cloud-stream",
        "org.springframework.cloud.stream.binder.AbstractMessageChannelBinder"),
    KAFKA_INBOUND(
        "spring-integration-kafka",
        "org.springframework.integration.kafka.inbound.KafkaMessageDrivenChannelAdapter"),
    AMQP_ADAPTER(
        "spring-integration-amqp",
        "org.springframework.integration.amqp.inbound.AmqpInboundChannelAdapter"),
    EXECUTOR_MAP("netty", "io.netty.util.internal.ThreadExecutorMap"),
    CLUSTER_CONNECTION("Lettuce", "io.lettuce.core.cluster.StatefulRedisClusterConnectionImpl"),
    HIBERNATE("Hibernate", "org.hibernate.Hibernate"),
    KOTLIN_RESULT("Kotlin", "kotlin.Result"),
    HIBERNATE_SESSION("Hibernate", "org.hibernate.engine.spi.SharedSessionContractImplementor"),
    JPA_HOLDER("spring-orm", "org.springframework.orm.jpa.EntityManagerHolder"),
    ENTITY_MANAGER("JPA", "jakarta.persistence.EntityManager"),
    JDBC_COORDINATOR("Hibernate", "org.hibernate.engine.jdbc.spi.JdbcCoordinator"),
    LOGICAL_CONNECTION("Hibernate", "org.hibernate.resource.jdbc.spi.LogicalConnectionImplementor"),
    JDBC_MANAGER("spring-jdbc", "org.springframework.jdbc.datasource.DataSourceTransactionManager"),
    JPA_MANAGER("spring-orm", "org.springframework.orm.jpa.JpaTransactionManager");

    private final String library;
    private final String type;

    Owner(String library, String type) {
      this.library = library;
      this.type = type;
    }
  }
}
