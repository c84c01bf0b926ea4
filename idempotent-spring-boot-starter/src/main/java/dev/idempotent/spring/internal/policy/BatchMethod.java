package dev.idempotent.spring.internal.policy;

import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import dev.idempotent.internal.guard.Operation;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.core.MethodParameter;
import org.springframework.core.ResolvableType;

/**
 * Where a batch listener takes its records. In its expressions, the name of each such parameter
 * stands for one element.
 *
 * @param recordsAt the index of the parameter with the records
 * @param headersAt those of the {@code @Header} lists, which have an element for each record
 */
public record BatchMethod(int recordsAt, List<Integer> headersAt) {

  private static final String POLL = "org.apache.kafka.clients.consumer.ConsumerRecords";
  private static final String BY_INDEX = "\\s*(\\[\\s*\\d|\\??\\.\\s*get\\(\\s*\\d)";
  private static final String AS_LIST =
      "\\s*\\??\\.\\s*([!?^$]\\[|(size|count|stream|iterator|getFirst|getLast)\\()";

  /**
   * Reads a batch listener. One whose records cannot be told apart is an {@link
   * IllegalArgumentException}.
   */
  public static BatchMethod of(AnnotatedMethod method) {
    Checks.refuseIf(
        method.suspends(),
        "a batch is guarded on the listener's thread; remove suspend, and use runBlocking");
    List<Integer> records = new ArrayList<>();
    List<Integer> headers = new ArrayList<>();
    for (int i = 0; i < method.method().getParameterCount(); i++) {
      MethodParameter parameter = new MethodParameter(method.method(), i);
      Class<?> type = parameter.getParameterType();
      boolean header = Payloads.headerOf(parameter) != null;
      if (type.getName().equals(POLL)
          || (Iterable.class.isAssignableFrom(type) && type.isAssignableFrom(ArrayList.class))) {
        (header ? headers : records).add(i);
      } else {
        boolean holdsRecords =
            Iterable.class.isAssignableFrom(type)
                || type.isArray()
                || Payloads.isAllHeaders(parameter)
                || type.getSimpleName().equals("Message");
        Checks.refuseIf(
            holdsRecords,
            "duplicates cannot be taken out of a batch's "
                + type.getSimpleName()
                + "; take a List of payloads, records or messages, and each @Header as a List");
      }
    }
    Checks.refuseIf(
        records.size() != 1,
        "a batch listener must take its records in one List; do so, or turn batches off for it");
    BatchMethod batch = new BatchMethod(records.get(0), List.copyOf(headers));
    batch.checkKey(method);
    return batch;
  }

  /** Returns whether the method's signature alone makes it a batch listener, as it does on SQS. */
  public static boolean isEvident(AnnotatedMethod method) {
    return ListenerMethod.isSqs(method) && method.takes(Collection.class.getName());
  }

  /** Refuses, with an {@link IllegalArgumentException}, what has no meaning for a batch. */
  public static void check(Operation operation) {
    if (!operation.duplicateOn().isEmpty()) {
      throw new IllegalArgumentException(
          operation.name()
              + " cannot run in batches with duplicateOn, since an exception does not say which item was done before; remove it");
    }
    if (operation.resumable()) {
      throw new IllegalArgumentException(
          operation.name()
              + " cannot run in batches with resumable, since steps belong to one item; use durable");
    }
    if (operation.onDuplicate() == OnDuplicate.REPLAY) {
      throw new IllegalArgumentException(
          operation.name()
              + " cannot run in batches with REPLAY, since an item has no result of its own; use SKIP");
    }
  }

  private void checkKey(AnnotatedMethod method) {
    String key = Declaration.keyOf(method);
    boolean readsRecord = key.contains("header(");
    for (Method declaration : method.declarations(Idempotent.class)) {
      for (int index : Stream.concat(Stream.of(recordsAt), headersAt.stream()).toList()) {
        MethodParameter parameter = new MethodParameter(declaration, index);
        String variable = ListenerChecks.variableOf(parameter);
        readsRecord |= Pattern.compile(variable).matcher(key).find();
        Class<?> element =
            ResolvableType.forMethodParameter(parameter).as(Iterable.class).getGeneric().toClass();
        Checks.refuseIf(
            !Iterable.class.isAssignableFrom(element)
                && !element.isArray()
                && Pattern.compile(variable + "(" + BY_INDEX + "|" + AS_LIST + ")")
                    .matcher(key)
                    .find(),
            "key reads the batch as a list, but it is evaluated for each record; " + hint(method));
      }
    }
    Checks.refuseIf(
        !readsRecord,
        "key reads nothing of a record, so a batch's records would share it; " + hint(method));
  }

  private String hint(AnnotatedMethod method) {
    return "#%1$s stands for one element, as in \"#%1$s.id\""
        .formatted(method.method().getParameters()[recordsAt].getName());
  }
}
