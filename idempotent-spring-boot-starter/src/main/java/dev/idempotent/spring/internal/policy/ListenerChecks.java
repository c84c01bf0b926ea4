package dev.idempotent.spring.internal.policy;

import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import dev.idempotent.spring.HandlesMessages;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.core.MethodParameter;
import org.springframework.core.ReactiveAdapterRegistry;

/** Refuses listener methods that cannot be guarded, and warns of keys that name no message. */
final class ListenerChecks {
  private static final String PER_DELIVERY = "(id|amqp_deliveryTag)";
  private static final String READS_PER_DELIVERY =
      "(\\??\\.(id\\b|getId\\(|get\\('%1$s'\\))|\\[['\"]?%1$s['\"]?])".formatted(PER_DELIVERY);

  private static final String PATH = "((?:\\??\\.\\w+(?:\\([^)]*\\))?|\\[[^]]*])*)";
  private static final String WHOLE =
      "(?i)(\\??\\.(get)?(headers|messageProperties|toString|hashCode)(\\(\\))?)*";
  private static final Log LOG = LogFactory.getLog(ListenerChecks.class);
  private static final String BETTER_KEY =
      " Use a business field, or an id that the producer sets.";

  private ListenerChecks() {}

  static void warnOfIdleMark(AnnotatedMethod method) {
    if (method.has(HandlesMessages.class.getName()) && !method.declares(Policy.Type.IDEMPOTENT)) {
      LOG.warn("@HandlesMessages on " + method + " has no effect without @Idempotent.");
    }
  }

  static void run(Declaration declared) {
    AnnotatedMethod method = declared.method;
    Class<?> result = method.returnType().toClass();
    Checks.refuseIf(
        declared.key.isEmpty(),
        "a listener needs a key, such as the message's id or a business field");
    ListenerMethod listener = ListenerMethod.of(method);
    Checks.refuseIf(
        method.suspends() && listener.isMarked() && !listener.kafkaOrRabbit(),
        "@HandlesMessages waits on its caller's thread, which a suspend function must not block; put both annotations on a blocking function, and call that in withContext(Dispatchers.IO)");
    Checks.refuseIf(
        declared.kind.endsLater()
            || method.isAsync()
            || ReactiveAdapterRegistry.getSharedInstance().getAdapter(result) != null,
        "an asynchronous listener's message cannot be held back until its work is done; do the work"
            + " on the listener's thread, and raise its concurrency");
    Checks.refuseIf(
        result != void.class && declared.operation.onDuplicate() == OnDuplicate.SKIP,
        "a skipped duplicate would get no reply, even if the first was never sent; set"
            + " onDuplicate = REPLAY, or make the method void");
    Checks.refuseIf(
        result != void.class && result.isPrimitive(),
        "a message that has to wait has no " + result + " to reply with; return its wrapper type");
    Checks.refuseIf(
        !method.isListener() && method.takes("org.reactivestreams.Publisher"),
        "the messages of a stream would share one key and one outcome; call a method that has @HandlesMessages for each");
    if (BatchMethod.isEvident(method)) {
      BatchMethod.of(method);
      BatchMethod.check(declared.operation);
    }
    RocketMqChecks.run(method, declared.operation.lease());
    checkKey(declared);
  }

  private static void checkKey(Declaration declared) {
    AnnotatedMethod method = declared.method;
    String key = declared.key;
    List<MethodParameter> parameters =
        method.declarations(Idempotent.class).stream()
            .flatMap(
                declaration ->
                    IntStream.range(0, declaration.getParameterCount())
                        .mapToObj(i -> new MethodParameter(declaration, i)))
            .toList();
    // On SQS, MessageHeaders.ID is the queue's own id of the message.
    boolean readsId =
        !ListenerMethod.isSqs(method)
            && parameters.stream().anyMatch(each -> readsPerDeliveryHeader(key, each));
    Checks.refuseIf(
        readsId && method.isListener(),
        "key reads MessageHeaders.ID or the delivery tag, which are absent or new on each delivery; use a"
            + " business field, AmqpHeaders.MESSAGE_ID or a header that the producer sets");
    List<String> paths = parameters.stream().flatMap(each -> pathsFrom(each, key)).toList();
    if (paths.stream().anyMatch(path -> path.matches("(?is).*delivery_?tag.*"))) {
      // Tags start again at 1 on each channel, so the guard would skip messages that it never saw.
      declared.condition = "false";
      LOG.warn(
          method
              + " runs unguarded: its key reads the delivery tag, which other messages get too."
              + BETTER_KEY);
    } else if (readsId
        || paths.stream()
            .anyMatch(path -> path.matches("(?is).*(receipt_?handle|consumer_?tag).*"))) {
      LOG.warn(
          "The key of " + method + " is new on each delivery, so duplicates run." + BETTER_KEY);
    } else if (paths.stream().anyMatch(path -> path.matches(WHOLE))) {
      LOG.warn(
          "The key of "
              + method
              + " reads a whole message or all its headers, which differ between deliveries, so duplicates run."
              + BETTER_KEY);
    } else if (paths.stream().anyMatch(path -> path.matches("(?is).*offset\\b.*"))
        && !key.matches("(?is).*partition.*|.*queueId.*")) {
      LOG.warn(
          "The key of "
              + method
              + " reads an offset, which messages in other partitions have too, so those are skipped."
              + BETTER_KEY);
    }
  }

  /**
   * Returns what the key reads of a header or a broker's object, such as {@code .headers['x']}.
   * What it reads of a payload, or hands whole to a method, is the application's own business.
   */
  private static Stream<String> pathsFrom(MethodParameter parameter, String key) {
    String header = Payloads.headerOf(parameter);
    if (header == null && !Payloads.isMachinery(parameter)) {
      return Stream.empty();
    }
    return Pattern.compile(variableOf(parameter) + PATH)
        .matcher(key)
        .results()
        .filter(
            use ->
                !use.group(2).isEmpty()
                    || !key.substring(0, use.start()).matches("(?s).*\\w\\([^)]*"))
        .map(use -> header != null ? header : use.group(2))
        .filter(path -> !path.matches("(?is)\\??\\.(get)?(payload|value|body).*"));
  }

  private static boolean readsPerDeliveryHeader(String key, MethodParameter parameter) {
    String header = Payloads.headerOf(parameter);
    String path;
    if (header != null && header.matches(PER_DELIVERY)) {
      path = "";
    } else if (AnnotatedMethod.isA(
        parameter.getParameterType(), "org.springframework.messaging.Message")) {
      path = "\\??\\.(headers|getHeaders\\(\\))" + READS_PER_DELIVERY;
    } else if (Payloads.isAllHeaders(parameter)) {
      path = READS_PER_DELIVERY;
    } else {
      return false;
    }
    return Pattern.compile(variableOf(parameter) + path).matcher(key).find();
  }

  static String variableOf(MethodParameter parameter) {
    return "#(%s|[pa]%d)\\b"
        .formatted(
            Pattern.quote(parameter.getParameter().getName()), parameter.getParameterIndex());
  }
}
