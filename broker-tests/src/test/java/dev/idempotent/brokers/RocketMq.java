package dev.idempotent.brokers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.idempotent.servers.ChildJvm;
import dev.idempotent.servers.Ports;
import dev.idempotent.servers.Scratch;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.RequestCallback;
import org.apache.rocketmq.common.TopicConfig;
import org.apache.rocketmq.tools.admin.DefaultMQAdminExt;

/** RocketMQ, in a JVM of its own. */
final class RocketMq implements Broker {

  private final int namesPort = Ports.free();
  private final int brokerPort = Ports.free();
  private final String nameServer = Ports.HOST + ":" + namesPort;
  private final DefaultMQProducer producer = new DefaultMQProducer("tests");
  private final DefaultMQAdminExt admin = new DefaultMQAdminExt(30_000);

  RocketMq() throws Exception {
    Path home = Scratch.directory("rocketmq");
    ChildJvm.start(
            List.of(
                "-Xmx1g",
                "-Duser.home=" + home,
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
                "--add-opens=java.base/jdk.internal.ref=ALL-UNNAMED"),
            RocketMqServer.class,
            String.valueOf(namesPort),
            String.valueOf(brokerPort),
            home.toString())
        .awaitLine(RocketMqServer.STARTED);
    producer.setNamesrvAddr(nameServer);
    producer.setSendMsgTimeout(30_000);
    producer.start();
    admin.setNamesrvAddr(nameServer);
    admin.start();
  }

  @Override
  public List<String> properties() {
    return List.of("rocketmq.name-server=" + nameServer);
  }

  @Override
  public void create(String name, String dead) throws Exception {
    for (String topic : List.of(name, "%RETRY%" + name, "%DLQ%" + name)) {
      int queues = topic.equals(name) ? 2 : 1;
      admin.createAndUpdateTopicConfig(
          Ports.HOST + ":" + brokerPort, new TopicConfig(topic, queues, queues, 6));
      BrokerContract.await()
          .ignoreExceptions()
          .until(() -> admin.examineTopicRouteInfo(topic) != null);
    }
  }

  @Override
  public void send(String topic, String body, String eventId) throws Exception {
    var message = new org.apache.rocketmq.common.message.Message(topic, body.getBytes(UTF_8));
    message.putUserProperty("event_id", eventId);
    producer.send(message);
  }

  /** Returns the listener's reply. */
  String request(String topic, String body) throws Exception {
    var message = new org.apache.rocketmq.common.message.Message(topic, body.getBytes(UTF_8));
    CompletableFuture<String> reply = new CompletableFuture<>();
    // This client reports an empty reply once the request is sent, which fails the blocking form.
    producer.request(
        message,
        new RequestCallback() {
          @Override
          public void onSuccess(org.apache.rocketmq.common.message.Message answer) {
            if (answer != null) {
              reply.complete(new String(answer.getBody(), UTF_8));
            }
          }

          @Override
          public void onException(Throwable failure) {
            reply.completeExceptionally(failure);
          }
        },
        60_000);
    return reply.get(1, TimeUnit.MINUTES);
  }

  @Override
  public long backlog(String group) throws Exception {
    return admin.examineConsumeStats(group).computeTotalDiff();
  }

  @Override
  public boolean hasConsumers(String group, int count) throws Exception {
    return admin.examineConsumerConnectionInfo(group).getConnectionSet().size() == count;
  }

  @Override
  public long deadLetters(String group, String dead) throws Exception {
    return admin.examineTopicStats("%DLQ%" + group).getOffsetTable().values().stream()
        .mapToLong(queue -> queue.getMaxOffset())
        .sum();
  }
}
