package dev.idempotent.spring.internal.policy;

import static dev.idempotent.internal.guard.FormerKey.Kind.SAME;
import static dev.idempotent.internal.guard.FormerKey.Kind.SHARED;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.idempotent.NotInFingerprint;
import dev.idempotent.spring.internal.key.FieldSearch;
import dev.idempotent.spring.internal.key.Fingerprint;
import dev.idempotent.spring.internal.key.Identity;
import dev.idempotent.spring.internal.key.JsonContent;
import dev.idempotent.spring.internal.key.Reading;
import java.security.Principal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.MethodParameter;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.http.HttpEntity;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.bind.annotation.ControllerAdvice;

/**
 * Picks from a method's arguments what its caller has sent. A handler also gets what the server has
 * loaded or made for it, which differs for a duplicate: an entity that the first request has
 * changed, a trace id, the time. In place of such an argument, the {@link SentRequest} counts.
 */
final class HandlerArguments {

  private static final String BIND = "org.springframework.web.bind.annotation.";
  private static final String TRACING =
      "traceparent|tracestate|b3|x-b3-.*|sw8(-.*)?|baggage|uber-trace-id|x-cloud-trace-context|(x-(amzn-)?)?(trace|span)[-_]?id";

  /**
   * What clients and proxies set anew for each attempt, and what changes with a body's spelling.
   */
  private static final Pattern INCIDENTAL_HEADER =
      Pattern.compile(
          "(?i)"
              + TRACING
              + "|(x-(amzn-)?)?(correlation-id|req(uest)?-?(id|start|time)|nonce|timestamp|retry-(count|attempt)|[cx]srf-token|submit-token)"
              + "|x-(envoy|datadog)-.*|x-amz-cf-id|cf-ray|newrelic|sentry-trace|content-(length|type|md5)|connection|date");

  private static final Pattern INCIDENTAL_ATTRIBUTE =
      Pattern.compile(
          "(?i)"
              + TRACING
              + "|req(uest)?[-_]?id|(start(ed)?|begin|request|received)[-_]?(time|at|millis|nanos)");

  /** Names an annotation or a type that stands for whoever is signed in. */
  private static final Pattern PERSON =
      Pattern.compile(
          "AuthenticationPrincipal|CurrentSecurityContext|(Current|Logged(In)?|Login|Auth(enticated)?|Session)(User|Member|Account)");

  private final AnnotatedMethod method;
  private final List<Role> roles = new ArrayList<>();
  private final Set<String> leftOut = new HashSet<>();
  private final boolean handler;
  private final boolean sessionCounts;
  private SentRequest.Fields fields = SentRequest.Fields.NONE;
  private boolean bindsBody;
  private boolean marksBody;

  private enum Role {
    /** Counts by its content. */
    CONTENT,
    /** Marked {@link NotInFingerprint}. */
    MARKED,
    /** The server's, or new for each attempt. */
    INCIDENTAL,
    ALL_HEADERS,
    /** Stands for whoever is signed in. */
    PERSON,
    /** A body that is not parsed, and may be JSON. */
    TEXT,
    /** Made from the request, but with more in it than was sent. */
    BOUND,
    /** The same, for a body. */
    BOUND_BODY,
    /** The same, for an entity, whose id may come from elsewhere. */
    ENTITY,
    /** The request itself, from which the handler may read anything. */
    REQUEST
  }

  /** {@code sessionCounts} says whether an object from the session counts by its content. */
  HandlerArguments(AnnotatedMethod method, boolean sessionCounts, ListableBeanFactory beans) {
    this.sessionCounts = sessionCounts;
    this.method = method;
    this.handler = method.isHandler();
    // An HTTP client's methods have the same annotations.
    boolean serves = handler && method.isUnder("org.springframework.stereotype.Controller");
    for (MethodParameter declared :
        new org.springframework.core.annotation.AnnotatedMethod(method.method())
            .getMethodParameters()) {
      if (method.suspends()
          && declared.getParameterIndex() == method.method().getParameterCount() - 1) {
        // The continuation is the compiler's. Without it, adding "suspend" changes no key.
        break;
      }
      MethodParameter parameter = declared.withContainingClass(method.beanClass());
      parameter.initParameterNameDiscovery(new DefaultParameterNameDiscoverer());
      FieldSearch.leftOut(ResolvableType.forMethodParameter(parameter)).forEach(leftOut::add);
      if (declared.hasParameterAnnotation(NotInFingerprint.class)) {
        leftOut.add(nameOf(parameter));
        roles.add(Role.MARKED);
      } else {
        roles.add(serves ? roleOf(parameter, beans) : Role.CONTENT);
      }
    }
  }

  private Role roleOf(MethodParameter parameter, ListableBeanFactory beans) {
    ResolvableType declared = ResolvableType.forMethodParameter(parameter);
    Class<?> type = declared.toClass();
    boolean simple = BeanUtils.isSimpleProperty(type);
    boolean isHttpEntity = AnnotatedMethod.isA(type, "org.springframework.http.HttpEntity");
    if (isHttpEntity || has(parameter, "RequestBody")) {
      bindsBody = true;
      marksBody = FieldSearch.leftOut(declared).findAny().isPresent();
      Class<?> body = isHttpEntity ? declared.getGeneric().toClass() : type;
      if (body == String.class || body == byte[].class) {
        return Role.TEXT;
      }
      // The bytes that were sent would include what is marked.
      return FieldSearch.hasStamp(declared) && !marksBody ? Role.BOUND_BODY : Role.CONTENT;
    }
    if (Fingerprint.skips(type)) {
      return type.getName().matches(".*(Request|Exchange)") ? Role.REQUEST : Role.CONTENT;
    }
    if (has(parameter, "RequestHeader")) {
      return Map.class.isAssignableFrom(type)
          ? Role.ALL_HEADERS
          : nameOf(parameter).matches("(?i)" + TRACING) ? Role.INCIDENTAL : Role.CONTENT;
    }
    if (has(parameter, "RequestAttribute") && simple) {
      return INCIDENTAL_ATTRIBUTE.matcher(nameOf(parameter)).matches()
          ? Role.INCIDENTAL
          : Role.CONTENT;
    }
    if (has(parameter, "RequestParam")
        || has(parameter, "RequestPart")
        || (simple && parameter.getParameterAnnotations().length == 0)) {
      fields = SentRequest.Fields.SHOWN;
    }
    if (simple || Principal.class.isAssignableFrom(type)) {
      return Role.CONTENT;
    }
    boolean isAttribute = has(parameter, "SessionAttribute") || has(parameter, "RequestAttribute");
    if (MergedAnnotations.from(parameter.getParameterAnnotations()).stream()
            .anyMatch(each -> PERSON.matcher(each.getType().getSimpleName()).matches())
        || (isAttribute && PERSON.matcher(type.getSimpleName()).matches())) {
      return Role.PERSON;
    }
    if (isAttribute) {
      return has(parameter, "SessionAttribute") && leavesOutSession()
          ? Role.INCIDENTAL
          : Role.CONTENT;
    }
    return roleOfForm(parameter, declared, beans);
  }

  private Role roleOfForm(
      MethodParameter parameter, ResolvableType declared, ListableBeanFactory beans) {
    boolean fromUrl = has(parameter, "PathVariable") || has(parameter, "RequestParam");
    // Somebody else's annotation may stand for anything, such as a body that is decrypted.
    if (Stream.of(parameter.getParameterAnnotations())
        .anyMatch(
            each ->
                !each.annotationType()
                    .getName()
                    .matches(
                        "(org\\.springframework|jakarta|io\\.swagger|org\\.springdoc)\\..*"))) {
      return Role.CONTENT;
    }
    if (!fromUrl) {
      fields = SentRequest.Fields.SHOWN;
    }
    if (!fromUrl && method.isUnder(BIND + "SessionAttributes")) {
      return leavesOutSession() ? Role.BOUND : Role.CONTENT;
    }
    if (!fromUrl
        && !has(parameter, "RequestPart")
        && isInModel(declared.toClass(), has(parameter, "ModelAttribute"), beans)) {
      return Role.BOUND;
    }
    if (FieldSearch.isEntity(declared.toClass())) {
      return Role.ENTITY;
    }
    return FieldSearch.hasStamp(declared) ? Role.BOUND : Role.CONTENT;
  }

  /**
   * Returns whether an object of this type may be in the model before the request is bound to it.
   */
  private boolean isInModel(Class<?> type, boolean annotated, ListableBeanFactory beans) {

    Stream<Class<?>> advice =
        Stream.of(beans.getBeanNamesForType(Object.class, true, false))
            .filter(name -> beans.findAnnotationOnBean(name, ControllerAdvice.class, false) != null)
            .<Class<?>>map(name -> beans.getType(name, false))
            .filter(Objects::nonNull);
    return Stream.concat(Stream.of(method.beanClass()), advice)
        .flatMap(
            owner ->
                Stream.of(ReflectionUtils.getUniqueDeclaredMethods(owner))
                    .map(each -> new AnnotatedMethod(each, owner)))
        .filter(each -> each.has(BIND + "ModelAttribute") && !each.isHandler())
        .anyMatch(
            each ->
                Stream.concat(
                            Stream.of(each.returnType()),
                            Stream.of(each.returnType().getGenerics()))
                        .anyMatch(made -> type.isAssignableFrom(made.toClass()))
                    || (annotated
                        && (each.takes("org.springframework.ui.Model")
                            || each.takes("java.util.Map"))));
  }

  private boolean leavesOutSession() {
    if (sessionCounts) {
      LogFactory.getLog(HandlerArguments.class)
          .warn(
              method
                  + " has no key, and takes an object from the session. A duplicate runs again if the first request has changed that object. Set key, or use @SubmitToken.");
    }
    return !sessionCounts;
  }

  private static boolean has(MethodParameter parameter, String annotation) {
    return MergedAnnotations.from(parameter.getParameterAnnotations()).isPresent(BIND + annotation);
  }

  private static String nameOf(MethodParameter parameter) {
    return MergedAnnotations.from(parameter.getParameterAnnotations()).stream()
        .filter(each -> each.getType().getName().startsWith(BIND))
        .flatMap(each -> each.getValue("name", String.class).stream())
        .filter(name -> !name.isEmpty())
        .findFirst()
        .orElse(Objects.toString(parameter.getParameterName(), ""));
  }

  /** Returns whether a part of the bound body is marked {@link NotInFingerprint}. */
  boolean marksBody() {
    return marksBody;
  }

  Set<String> leftOut() {
    return Set.copyOf(leftOut);
  }

  /** Returns what is to be read of the request itself, or null if the arguments say it all. */
  @Nullable SentRequest sent() {
    boolean bound = roles.contains(Role.BOUND) || roles.contains(Role.ENTITY);
    SentRequest.Body body =
        roles.contains(Role.REQUEST) ? SentRequest.Body.READ_BY_HANDLER : SentRequest.Body.NONE;
    if (bindsBody) {
      body = roles.contains(Role.BOUND_BODY) ? SentRequest.Body.BOUND : SentRequest.Body.SHOWN;
    }
    return bound || body == SentRequest.Body.BOUND || body == SentRequest.Body.READ_BY_HANDLER
        ? new SentRequest(leftOut(), bound ? SentRequest.Fields.BOUND : fields, body)
        : null;
  }

  /** Returns the request's line, without the query parameters that are marked. */
  @Nullable String requestLine(Reading reading) {
    String line = handler ? reading.context().requestLine() : null;
    return line == null ? null : SentRequest.without(leftOut, line);
  }

  /** Returns what to fingerprint. For most methods that is the arguments as they are. */
  @Nullable Object[] of(@Nullable Object[] arguments, Reading reading) {
    Object sent = handler ? reading.context().attribute(SentRequest.ATTRIBUTE) : null;
    List<@Nullable Object> counted = new ArrayList<>(arguments.length + 1);
    for (int i = 0; i < roles.size(); i++) {
      Object argument = arguments[i];
      counted.add(argument == null ? null : counted(roles.get(i), argument, sent != null, reading));
    }
    SentRequest wanted = sent == null ? null : sent();
    boolean replaced =
        wanted != null
            && (wanted.fields() == SentRequest.Fields.BOUND
                || wanted.body() == SentRequest.Body.BOUND);
    // The query and the path are bound to such an object too.
    if (wanted != null
        && (replaced || !SentRequest.NOTHING.equals(sent))
        && reading.revises(wanted.handlerReads() ? SHARED : SAME)) {
      counted.add(Arrays.asList(sent, replaced ? requestLine(reading) : null));
    }
    return counted.toArray();
  }

  private static @Nullable Object counted(
      Role role, Object argument, boolean hasSent, Reading reading) {
    Object instead =
        switch (role) {
          case CONTENT, REQUEST -> argument;
          case MARKED, INCIDENTAL -> null;
          case ALL_HEADERS -> meaningful((Map<?, ?>) argument);
          case PERSON -> Objects.requireNonNullElse(Identity.of(argument), argument);
          case TEXT -> jsonIn(argument, reading.context().header("Content-Type"));
          case BOUND, BOUND_BODY -> hasSent ? null : argument;
          case ENTITY -> hasSent ? Identity.ofEntity(argument) : argument;
        };
    return instead == argument || role == Role.MARKED || reading.revises(SAME) ? instead : argument;
  }

  private static Map<String, Object> meaningful(Map<?, ?> headers) {
    Map<String, Object> kept = new HashMap<>();
    headers.forEach((name, value) -> kept.put(name.toString().toLowerCase(Locale.ROOT), value));
    kept.keySet().removeIf(INCIDENTAL_HEADER.asMatchPredicate());
    return kept;
  }

  private static Object jsonIn(Object argument, @Nullable String contentType) {
    Object body = argument instanceof HttpEntity<?> entity ? entity.getBody() : argument;
    byte[] bytes = body instanceof String text ? text.getBytes(UTF_8) : (byte[]) body;
    String json =
        bytes != null && bytes.length <= JsonContent.MAX_BYTES && JsonContent.isJson(contentType)
            ? JsonContent.fingerprint(bytes)
            : null;
    return json == null ? argument : List.of("json", json);
  }
}
