package dev.idempotent.spring.internal.codec;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Tells the developer, once for each field, why a method's results are not replayed. */
final class LossLog {

  private static final Log LOG = LogFactory.getLog(StoredResults.class);

  private static final String FIX =
      ". Return a record made for the purpose, with exact types, or mark the field @JsonIgnore if a retry can do without it; on a handler, @IdempotencyKey repeats the response itself.";

  private final String method;
  private final Set<String> reported = ConcurrentHashMap.newKeySet();

  LossLog(String method) {
    this.method = method;
  }

  void report(Loss loss) {
    if (reported.add(loss.getMessage())) {
      LOG.error(
          "A retry of " + method + " gets result_unavailable: " + loss.getMessage() + FIX,
          loss.getCause());
    }
  }

  /** At start-up, of a field that spoils every result in which it is set. */
  void warn(Loss loss) {
    LOG.warn("A retry of " + method + " may get result_unavailable: " + loss.getMessage() + FIX);
  }
}
