package dev.idempotent.spring.internal.messaging;

import static dev.idempotent.spring.internal.compat.LibraryMember.RABBIT_ACK;
import static dev.idempotent.spring.internal.compat.LibraryMember.RABBIT_ADVICE_CHAIN;
import static dev.idempotent.spring.internal.compat.LibraryMember.RABBIT_MANAGER;
import static dev.idempotent.spring.internal.compat.LibraryMember.RABBIT_NACK;
import static dev.idempotent.spring.internal.compat.LibraryMember.RABBIT_RECOVER;
import static dev.idempotent.spring.internal.compat.LibraryMember.RABBIT_REGISTER;
import static dev.idempotent.spring.internal.compat.LibraryMember.RABBIT_REJECT;
import static dev.idempotent.spring.internal.compat.LibraryMember.RABBIT_REQUEUES;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownListener;
import dev.idempotent.IdempotencyException;
import dev.idempotent.internal.guard.Causes;
import dev.idempotent.spring.internal.compat.LibraryMember;
import dev.idempotent.spring.internal.policy.AnnotatedMethod;
import dev.idempotent.spring.internal.policy.ListenerMethod;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.AmqpIOException;
import org.springframework.amqp.AmqpRejectAndDontRequeueException;
import org.springframework.amqp.ImmediateAcknowledgeAmqpException;
import org.springframework.amqp.ImmediateRequeueAmqpException;
import org.springframework.amqp.core.AcknowledgeMode;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageProperties;
import org.springframework.amqp.rabbit.annotation.RabbitHandler;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.MessageAckListener;
import org.springframework.amqp.rabbit.listener.MethodRabbitListenerEndpoint;
import org.springframework.amqp.rabbit.listener.MultiMethodRabbitListenerEndpoint;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.amqp.rabbit.transaction.RabbitTransactionManager;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Role;

/**
 * Prepares RabbitMQ containers for guarded listeners. A message that cannot be handled yet (its key
 * is held, or the store is down) stays unacknowledged, and the consumer's thread tries it again.
 * Requeuing would spin, and would use up a quorum queue's delivery limit.
 */
@ConditionalOnClass(RabbitListenerEndpointRegistry.class)
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
final class RabbitContainers extends ContainerHook {

  private static final long serialVersionUID = 1L;

  RabbitContainers() {
    super(RabbitListenerEndpointRegistry.class, RABBIT_REGISTER);
  }

  @Override
  @Nullable Object intercept(MethodInvocation call) throws Throwable {
    return register(call, this::consider);
  }

  private void consider(Object anyEndpoint, Object container) {
    if (!(anyEndpoint instanceof MethodRabbitListenerEndpoint endpoint)) {
      return;
    }
    List<AnnotatedMethod> methods =
        guardedMethods(
            endpoint.getBean(),
            endpoint instanceof MultiMethodRabbitListenerEndpoint ? null : endpoint.getMethod(),
            RabbitHandler.class.getName());
    AnnotatedMethod method = methods.isEmpty() ? null : methods.get(0);
    boolean batches = false;
    if (method != null) {
      if (!(container instanceof AbstractMessageListenerContainer known)) {
        throw containerRefusal(method, container);
      }
      batches = endpoint.isBatchListener() || known.isConsumerBatchEnabled();
      if (batches) {
        methods.forEach(this::takesBatches);
      }
      if (known.getAcknowledgeMode().isAutoAck()) {
        LogFactory.getLog(RabbitContainers.class)
            .warn(
                method
                    + " has acknowledge mode NONE, so a message is lost if its consumer stops or dies. Use AUTO.");
      }
    }
    if (method != null || anyListener(ListenerMethod::isMarked)) {
      adopt(container, method != null, batches, shutdown());
    }
  }

  /** With {@code direct}, the container's own listener is guarded. */
  static void adopt(Object anyContainer, boolean direct, boolean batches, Shutdown shutdown) {
    if (!(anyContainer instanceof AbstractMessageListenerContainer container)) {
      return;
    }
    Stream.of(RABBIT_REQUEUES, RABBIT_ACK, RABBIT_NACK, RABBIT_REJECT, RABBIT_RECOVER)
        .forEach(LibraryMember::probe);
    Object manager = RABBIT_MANAGER.call(container);
    boolean local = manager == null && container.isChannelTransacted();
    Consumers ours =
        new Consumers(
            container,
            direct,
            batches,
            local,
            local || (manager != null && BrokerTransaction.follow(manager)),
            manager instanceof RabbitTransactionManager,
            new RabbitAcks(),
            shutdown,
            new ThreadLocal<>());
    // The factory's chain would lack what a customizer has set.
    Advice[] own = (Advice[]) Objects.requireNonNull(RABBIT_ADVICE_CHAIN.call(container));
    // Outermost, so that a retry advice neither counts a postponement nor recovers from it.
    container.setAdviceChain(Stream.concat(Stream.of(ours), Stream.of(own)).toArray(Advice[]::new));
    if (local) {
      MessageAckListener theirs = container.getMessageAckListener();
      container.setMessageAckListener(
          (success, tag, cause) -> {
            try {
              ours.commit(success);
            } catch (IOException failure) {
              throw new AmqpIOException(failure);
            } finally {
              theirs.onComplete(success, tag, cause);
            }
          });
    }
  }

  /**
   * With {@code local}, the container commits its channels itself, without a transaction manager.
   */
  private record Consumers(
      AbstractMessageListenerContainer container,
      boolean direct,
      boolean batches,
      boolean local,
      boolean transacted,
      boolean ownManager,
      RabbitAcks acks,
      Shutdown shutdown,
      ThreadLocal<@Nullable Channel> uncommitted)
      implements MethodInterceptor {

    @Override
    public @Nullable Object invoke(MethodInvocation call) throws Throwable {
      @Nullable Object[] arguments = call.getArguments();
      if (arguments.length != 2 || !(arguments[0] instanceof Channel channel)) {
        return call.proceed();
      }
      // An unguarded listener may take batches too.
      boolean many = batches || arguments[1] instanceof List;
      List<Message> messages =
          arguments[1] instanceof List<?> all
              ? all.stream().map(Message.class::cast).toList()
              : List.of((Message) Objects.requireNonNull(arguments[1]));
      MessageProperties properties = messages.get(0).getMessageProperties();
      long tag = properties.getDeliveryTag();
      Delivery delivery =
          new Delivery(
              properties.getConsumerQueue(),
              many ? null : Delivery.headersIn(properties.getHeaders()),
              () -> container.isActive() && channel.isOpen());
      delivery.direct = direct;
      delivery.transacted = transacted;
      boolean manual = container.getAcknowledgeMode().isManual();
      Channel watched = manual || many ? acks.watch(channel) : channel;
      arguments[0] = manual && !batches ? sparing(watched, messages, delivery) : watched;
      delivery.neighbours = manual && !many ? acks.on(channel) : null;
      delivery.spins = Boolean.TRUE.equals(properties.isRedelivered());
      RabbitBatch batch =
          many
              ? new RabbitBatch(
                  messages,
                  watched,
                  each -> acks.expect(channel, each),
                  manual,
                  Boolean.TRUE.equals(RABBIT_REQUEUES.call(container)))
              : null;
      delivery.batch = batches ? batch : null;
      delivery.acknowledged = manual && !many ? acks.expect(channel, tag) : null;
      Supplier<List<Long>> unanswered =
          batch != null
              ? batch::unanswered
              : () -> delivery.isAnswered() ? List.of() : List.of(tag);
      uncommitted.set(local ? channel : null);
      Channel real = RabbitAcks.real(channel);
      if (ownManager) {
        BrokerTransaction.markSpringTransaction();
      }
      try {
        delivery.run(call::proceed);
      } catch (RuntimeException failure) {
        if (local && cause(failure, ImmediateAcknowledgeAmqpException.class) == null) {
          commit(false);
        }
        if (direct && cause(failure, IdempotencyException.class) != null) {
          // Such a message fails the same way each time, and by default it comes straight back.
          delivery.paceIfSpinning();
          for (long each : manual ? unanswered.get() : List.<Long>of()) {
            reject(watched, each, failure);
          }
        }
        if (batch != null
            && container.getAcknowledgeMode() == AcknowledgeMode.AUTO
            && cause(failure, ImmediateAcknowledgeAmqpException.class) == null
            && batch.spareFinished(failure, requeues(failure))) {
          return null;
        }
        unanswered.get().forEach(each -> acks.forget(channel, each));
        throw failure;
      } finally {
        if (!manual && many) {
          unanswered.get().forEach(each -> acks.forget(channel, each));
        }
      }
      if (delivery.isPostponed()) {
        if (local) {
          commit(false);
        }
        if (manual && container.isActive() && channel.isOpen()) {
          for (long each : unanswered.get()) {
            reject(watched, each, true);
          }
        }
        throw new ImmediateRequeueAmqpException("The message goes back to its queue");
      }
      if (local) {
        failOnShutdown(real);
      }
      if (delivery.needsAck() && delivery.original != null) {
        acks.follow(delivery.original, real, tag);
      } else if (delivery.needsAck()) {
        watched.basicAck(tag, false);
      }
      if (manual && local) {
        commit(true);
      }
      return null;
    }

    /** Keeps Spring and error handlers from answering for a message that must come again. */
    private Channel sparing(Channel channel, List<Message> messages, Delivery delivery) {
      List<Long> tags =
          messages.stream().map(each -> each.getMessageProperties().getDeliveryTag()).toList();
      return (Channel)
          Delivery.filter(
              channel,
              (method, values) ->
                  !RabbitAcks.isAnswer(method)
                      || !tags.contains((Long) values[0])
                      || !(delivery.isPostponed()
                          || (!direct && !RABBIT_ACK.is(method) && shutdown.hasEndedAWait())));
    }

    /** On a channel that has closed, the container tries no acknowledgement. */
    @SuppressWarnings("FutureReturnValueIgnored") // It only tidies up.
    private static void failOnShutdown(Channel channel) {
      CompletableFuture<Boolean> committed = BrokerTransaction.current().committed;
      ShutdownListener fail = cause -> committed.complete(false);
      channel.addShutdownListener(fail);
      committed.thenRun(() -> channel.removeShutdownListener(fail));
    }

    /** Called once the message is acknowledged, so that one commit covers it and what was sent. */
    void commit(boolean acknowledged) throws IOException {
      Channel channel = uncommitted.get();
      uncommitted.remove();
      if (acknowledged && channel != null) {
        BrokerTransaction.commit(channel::txCommit);
      } else {
        BrokerTransaction.end(false);
      }
    }

    /** Does what the container would in automatic mode, since the method had no chance to. */
    private void reject(Channel channel, long tag, Throwable failure) throws IOException {
      AmqpRejectAndDontRequeueException verdict =
          cause(failure, AmqpRejectAndDontRequeueException.class);
      if (verdict == null || !verdict.isRejectManual()) {
        reject(channel, tag, requeues(failure));
      }
    }

    private boolean requeues(Throwable failure) {
      return cause(failure, AmqpRejectAndDontRequeueException.class) == null
          && (cause(failure, ImmediateRequeueAmqpException.class) != null
              || Boolean.TRUE.equals(RABBIT_REQUEUES.call(container)));
    }

    private void reject(Channel channel, long tag, boolean requeue) throws IOException {
      if (local) {
        channel.txRollback();
      }
      channel.basicReject(tag, requeue);
      if (local) {
        channel.txCommit();
      }
    }
  }

  private static <T> @Nullable T cause(Throwable failure, Class<T> type) {
    return Causes.ofType(failure, type).findFirst().orElse(null);
  }
}
