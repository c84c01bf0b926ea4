package dev.idempotent.spring.internal.http;

import dev.idempotent.spring.internal.policy.AnnotatedMethod;
import dev.idempotent.spring.internal.policy.Policy;
import dev.idempotent.spring.internal.policy.SentRequest;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.logging.LogFactory;

/** Warns, once for each handler, of a body that the handler may read and a fingerprint cannot. */
final class UnreadBodies {

  private final Set<AnnotatedMethod> reported = ConcurrentHashMap.newKeySet();

  /** Returns what counts in the body's place. */
  String report(Policy policy) {
    if (reported.add(policy.method())) {
      LogFactory.getLog(UnreadBodies.class)
          .warn(
              policy.method()
                  + " got a body that cannot be read ahead for its fingerprint, so one caller's different bodies count as the same request. Bind the body to a parameter, or set key and compare.");
    }
    return SentRequest.NOTHING;
  }
}
