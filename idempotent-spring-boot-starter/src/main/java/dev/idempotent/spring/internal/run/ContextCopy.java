package dev.idempotent.spring.internal.run;

import dev.idempotent.spring.CallContext;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.util.LinkedCaseInsensitiveMap;

/** What a thread knew of its caller. A servlet request is recycled while our work still runs. */
record ContextCopy(
    @Nullable String principal,
    @Nullable String sessionId,
    @Nullable String address,
    @Nullable String requestLine,
    Locale locale,
    Map<String, String> headers,
    Map<String, Object> attributes)
    implements CallContext {

  /** Returns the copy that travels with the invocation; the first to ask makes it. */
  static CallContext of(MethodInvocation invocation, GuardKit kit) {
    ProxyMethodInvocation carrier = (ProxyMethodInvocation) invocation;
    if (carrier.getUserAttribute(ContextCopy.class.getName()) instanceof ContextCopy made) {
      return made;
    }
    CallContext live = kit.contexts().current();
    ContextCopy copy =
        new ContextCopy(
            live.principal(),
            live.sessionId(),
            live.address(),
            live.requestLine(),
            live.locale(),
            new LinkedCaseInsensitiveMap<>(Locale.ROOT),
            new HashMap<>());
    if (Threads.servesRequest()) {
      CurrentRequest.copyTo(copy.headers, copy.attributes);
    }
    carrier.setUserAttribute(ContextCopy.class.getName(), copy);
    return copy;
  }

  @Override
  public @Nullable String header(String name) {
    return headers.get(name);
  }

  @Override
  public @Nullable Object attribute(String name) {
    return attributes.get(name);
  }

  /** Not a record's, which would print credentials. */
  @Override
  public String toString() {
    return "ContextCopy";
  }
}
