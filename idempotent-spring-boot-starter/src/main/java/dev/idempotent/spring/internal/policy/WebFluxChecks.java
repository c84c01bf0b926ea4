package dev.idempotent.spring.internal.policy;

import org.springframework.core.MethodParameter;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.RequestBody;

/** Refuses handlers that cannot be guarded on WebFlux. It is a bean only there. */
public final class WebFluxChecks {
  void run(Declaration declared) {
    AnnotatedMethod method = declared.method;
    if (!method.isHandler()
        || !AnnotatedElementUtils.hasAnnotation(method.beanClass(), Controller.class)) {
      return;
    }
    Checks.refuseIf(
        !declared.kind.isReactive(),
        "on WebFlux a handler that returns "
            + method.returnType()
            + " cannot wait for the store or learn its caller; return a Mono or Flux, or make it a suspend function");
    for (MethodParameter parameter :
        new org.springframework.core.annotation.AnnotatedMethod(method.method())
            .getMethodParameters()) {
      Checks.refuseIf(
          declared.type == Policy.Type.IDEMPOTENCY_KEY
              && parameter.hasParameterAnnotation(RequestBody.class)
              && parameter.getGenericParameterType().getTypeName().contains(".codec.multipart."),
          "parts in a @RequestBody can be read only once, and the fingerprint needs them too; use @RequestPart");
    }
  }
}
