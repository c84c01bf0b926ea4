package dev.idempotent.brokers;

import dev.idempotent.servers.Ports;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.elasticmq.rest.sqs.SQSRestServerBuilder;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sqs.SqsAsyncClient;
import software.amazon.awssdk.services.sqs.model.MessageAttributeValue;
import software.amazon.awssdk.services.sqs.model.QueueAttributeName;
import software.amazon.awssdk.services.sqs.model.SendMessageRequest;

/**
 * A stand-in for SQS in this JVM. A message is invisible for 5 s, and is received four times at
 * most.
 */
final class ElasticMq implements Broker {

  private final int port = Ports.free();
  private final String endpoint = "http://" + Ports.HOST + ":" + port;
  private final SqsAsyncClient client;
  private final Queue<CompletableFuture<?>> sending = new ArrayDeque<>();

  ElasticMq() {
    SQSRestServerBuilder.withInterface(Ports.HOST).withPort(port).start().waitUntilStarted();
    client =
        SqsAsyncClient.builder()
            .endpointOverride(URI.create(endpoint))
            .region(Region.US_EAST_1)
            .credentialsProvider(
                StaticCredentialsProvider.create(AwsBasicCredentials.create("dummy", "dummy")))
            .build();
  }

  @Override
  public List<String> properties() {
    return List.of(
        "spring.cloud.aws.sqs.enabled=true",
        "spring.cloud.aws.sqs.endpoint=" + endpoint,
        "spring.cloud.aws.sqs.listener.poll-timeout=1s");
  }

  @Override
  public void create(String name, String dead) {
    Map<QueueAttributeName, String> attributes =
        new HashMap<>(Map.of(QueueAttributeName.VISIBILITY_TIMEOUT, "5"));
    if (isFifo(name)) {
      attributes.put(QueueAttributeName.FIFO_QUEUE, "true");
    }
    if (!name.equals(dead)) {
      attributes.put(
          QueueAttributeName.REDRIVE_POLICY,
          "{\"deadLetterTargetArn\":\"arn:aws:sqs:elasticmq:000000000000:"
              + dead
              + "\",\"maxReceiveCount\":\"4\"}");
    }
    client.createQueue(queue -> queue.queueName(name).attributes(attributes)).join();
  }

  /** Without {@code eventId} there is no header. A FIFO queue's messages are all of one group. */
  @Override
  public void send(String queue, String body, String eventId) {
    SendMessageRequest.Builder message =
        SendMessageRequest.builder().queueUrl(urlOf(queue)).messageBody(body);
    if (eventId != null) {
      MessageAttributeValue id =
          MessageAttributeValue.builder().dataType("String").stringValue(eventId).build();
      message.messageAttributes(Map.of("event_id", id));
    }
    if (isFifo(queue)) {
      message.messageGroupId("group").messageDeduplicationId(BrokerContract.newId());
    }
    sending.add(client.sendMessage(message.build()));
    while (sending.size() > (isFifo(queue) ? 0 : 20)) {
      sending.remove().join();
    }
  }

  @Override
  public long backlog(String queue) {
    return client
        .getQueueAttributes(
            request ->
                request
                    .queueUrl(urlOf(queue))
                    .attributeNames(
                        QueueAttributeName.APPROXIMATE_NUMBER_OF_MESSAGES,
                        QueueAttributeName.APPROXIMATE_NUMBER_OF_MESSAGES_NOT_VISIBLE))
        .join()
        .attributes()
        .values()
        .stream()
        .mapToLong(Long::parseLong)
        .sum();
  }

  /** Consumers poll, so the queue knows none. */
  @Override
  public boolean hasConsumers(String queue, int count) {
    return true;
  }

  private static boolean isFifo(String queue) {
    return queue.endsWith(".fifo");
  }

  private String urlOf(String queue) {
    return endpoint + "/000000000000/" + queue;
  }
}
