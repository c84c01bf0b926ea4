package dev.idempotent.spring.internal.messaging;

import static dev.idempotent.spring.internal.compat.LibraryMember.JMS_MANAGER;
import static dev.idempotent.spring.internal.compat.LibraryMember.JMS_REGISTER;

import dev.idempotent.spring.internal.policy.AnnotatedMethod;
import dev.idempotent.spring.internal.policy.ListenerMethod;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.Map;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Role;
import org.springframework.jms.config.JmsListenerEndpointRegistry;
import org.springframework.jms.config.MethodJmsListenerEndpoint;
import org.springframework.jms.listener.AbstractMessageListenerContainer;
import org.springframework.jms.listener.DefaultMessageListenerContainer;
import org.springframework.jms.listener.SessionAwareMessageListener;
import org.springframework.jms.support.JmsUtils;

/**
 * Prepares JMS containers. A waiting message stays with its consumer, since each return counts as a
 * delivery.
 */
@ConditionalOnClass({JmsListenerEndpointRegistry.class, Message.class})
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
final class JmsContainers extends ContainerHook {

  private static final long serialVersionUID = 1L;
  private static final Log LOG = LogFactory.getLog(JmsContainers.class);

  JmsContainers() {
    super(JmsListenerEndpointRegistry.class, JMS_REGISTER);
  }

  @Override
  @Nullable Object intercept(MethodInvocation call) throws Throwable {
    return register(call, this::consider);
  }

  @SuppressWarnings("unchecked") // An annotated method's adapter takes any message.
  private void consider(Object anyEndpoint, Object anyContainer) {
    if (!(anyEndpoint instanceof MethodJmsListenerEndpoint endpoint)) {
      return;
    }
    AnnotatedMethod method = guardedMethod(endpoint.getBean(), endpoint.getMethod());
    if (!(anyContainer instanceof AbstractMessageListenerContainer container
        && container.getMessageListener() instanceof SessionAwareMessageListener<?> listener)) {
      if (method != null) {
        LOG.warn(
            method
                + " runs in a container that cannot hold a message back. Add @HandlesMessages with its destination's name.");
      }
      return;
    }
    if (method == null && !anyListener(ListenerMethod::isMarked)) {
      return;
    }
    Object manager = JMS_MANAGER.isIn(container) ? JMS_MANAGER.call(container) : null;
    if (method != null && manager == null && !container.isSessionTransacted()) {
      warnOfAcknowledgement(method, container);
    }
    boolean managed = manager != null && BrokerTransaction.follow(manager);
    String subscriber =
        endpoint.getDestination()
            + (container.isPubSubDomain() && endpoint.getSubscription() != null
                ? "/" + endpoint.getSubscription()
                : "");
    container.setMessageListener(
        (SessionAwareMessageListener<Message>)
            (message, session) -> {
              Delivery delivery =
                  new Delivery(subscriber, name -> header(message, name), container::isRunning);
              boolean local = manager == null && session.getTransacted();
              delivery.transacted = local || managed;
              try {
                delivery.run(
                    () ->
                        ((SessionAwareMessageListener<Message>) listener)
                            .onMessage(message, session));
                delivery.failIfPostponed();
                if (local) {
                  BrokerTransaction.commit(session::commit);
                }
              } finally {
                if (local) {
                  BrokerTransaction.end(false);
                }
              }
            });
  }

  private static void warnOfAcknowledgement(
      AnnotatedMethod method, AbstractMessageListenerContainer container) {
    int mode = container.getSessionAcknowledgeMode();
    if (container instanceof DefaultMessageListenerContainer
        && (mode == Session.AUTO_ACKNOWLEDGE || mode == Session.DUPS_OK_ACKNOWLEDGE)) {
      LOG.warn(
          method
              + " has each message acknowledged before it runs, so one is lost if its consumer stops or dies. Set sessionTransacted or CLIENT_ACKNOWLEDGE.");
    } else if (!container.isAcknowledgeAfterListener()) {
      LOG.warn(
          method
              + " acknowledges by itself, which the guard cannot see, so its key completes when it returns. Have it throw when it fails.");
    }
  }

  private static @Nullable String header(Message message, String name) {
    try {
      Map<String, @Nullable Object> all = new HashMap<>();
      all.put("JMSMessageID", message.getJMSMessageID());
      all.put("JMSCorrelationID", message.getJMSCorrelationID());
      for (Enumeration<?> names = message.getPropertyNames(); names.hasMoreElements(); ) {
        String property = (String) names.nextElement();
        all.put(property, message.getObjectProperty(property));
      }
      return Delivery.headersIn(all).apply(name);
    } catch (JMSException unreadable) {
      throw JmsUtils.convertJmsAccessException(unreadable);
    }
  }
}
