package dev.idempotent.spring.internal.codec;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Tells the developer, once for each field, why a method's results are not replayed. */
final class LossLog {

  private static final Log LOG = LogFactory.getLog(StoredResults.class);

  private static final String FIX =
      ". Return a record made for the purpose, with exact types, or mark the field @JsonIgnore if a retry can do without it; on a handler, @IdempotencyKey repeats the response itself.";

  private final String method;
  private final Supplier<@Nullable Encryption> encryption;
  private final Set<String> reported = ConcurrentHashMap.newKeySet();

  LossLog(String method, Supplier<@Nullable Encryption> encryption) {
    this.method = method;
    this.encryption = encryption;
  }

  void report(Loss loss) {
    if (reported.add(loss.getMessage())) {
      Throwable cause = loss.getCause();
      Encryption secrecy = encryption.get();
      LOG.error(
          "A retry of " + method + " gets result_unavailable: " + loss.getMessage() + FIX,
          cause == null || secrecy == null ? cause : secrecy.discreet(cause));
    }
  }

  /** Warns at start-up of a field that prevents a replay whenever it is set. */
  void warn(Loss loss) {
    LOG.warn("A retry of " + method + " may get result_unavailable: " + loss.getMessage() + FIX);
  }
}
