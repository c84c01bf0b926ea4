package dev.idempotent.spring.internal.policy;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.stereotype.Controller;
import org.springframework.util.ReflectionUtils;

/**
 * What a controller's class tells before Spring has mapped its handlers. The web's types go by
 * name, since the application may lack them.
 */
final class Controllers {
  private static final String WEB = "org.springframework.web.bind.annotation.";
  private static final String MESSAGING = "org.springframework.messaging.";
  private static final String GRAPHQL = "org.springframework.graphql.data.method.annotation.";
  static final String REQUEST_MAPPING = WEB + "RequestMapping";
  static final String HTTP_EXCHANGE = "org.springframework.web.service.annotation.HttpExchange";

  /** Spring calls the methods that have these on the bean, and so on its proxy. */
  private static final List<String> CALLED_BY_SPRING =
      List.of(
          REQUEST_MAPPING,
          HTTP_EXCHANGE,
          WEB + "ModelAttribute",
          WEB + "InitBinder",
          WEB + "ExceptionHandler",
          "org.springframework.context.event.EventListener",
          "org.springframework.scheduling.annotation.Scheduled",
          // The annotations of Kafka, RabbitMQ and JMS listeners have this one.
          MESSAGING + "handler.annotation.MessageMapping",
          MESSAGING + "handler.annotation.MessageExceptionHandler",
          MESSAGING + "simp.annotation.SubscribeMapping",
          MESSAGING + "rsocket.annotation.ConnectMapping",
          GRAPHQL + "SchemaMapping",
          GRAPHQL + "BatchMapping",
          GRAPHQL + "GraphQlExceptionHandler");

  private Controllers() {}

  /** Returns whether rules and annotations on the class may cover this type's handlers. */
  static boolean isController(Class<?> type) {
    return AnnotatedElementUtils.hasAnnotation(type, Controller.class) && !showsErrors(type);
  }

  static boolean showsErrors(Class<?> type) {
    return AnnotatedMethod.isA(type, "org.springframework.boot.webmvc.error.ErrorController")
        || AnnotatedMethod.isA(type, "org.springframework.boot.web.servlet.error.ErrorController");
  }

  /** Returns whether this is a controller's handler that takes any of these HTTP methods. */
  static boolean handlesAny(AnnotatedMethod method, Collection<String> httpMethods) {
    if (httpMethods.isEmpty() || !method.isHandler() || !isController(method.beanClass())) {
      return false;
    }
    List<String> mapped =
        Stream.of(method.annotations(), method.classAnnotations())
            .flatMap(Controllers::httpMethods)
            .toList();
    return mapped.isEmpty() || mapped.stream().anyMatch(httpMethods::contains);
  }

  private static Stream<String> httpMethods(MergedAnnotations annotations) {
    // Of several mappings Spring takes the nearest, whichever annotation that is.
    return annotations.stream()
        .filter(each -> List.of(REQUEST_MAPPING, HTTP_EXCHANGE).contains(each.getType().getName()))
        .limit(1)
        .flatMap(Controllers::httpMethods);
  }

  private static Stream<String> httpMethods(MergedAnnotation<?> mapping) {
    Object value = mapping.getValue("method").orElseThrow();
    return (value instanceof Object[] several ? Stream.of(several) : Stream.of(value))
        .map(Object::toString)
        .filter(name -> !name.isEmpty());
  }

  /** Returns why a proxy of this controller could not be made or would break it, with the fix. */
  static Optional<String> obstacleToProxy(Class<?> type) {
    if (Modifier.isFinal(type.getModifiers())
        || type.isSealed()
        || Stream.of(type.getDeclaredConstructors())
            .allMatch(each -> each.isSynthetic() || Modifier.isPrivate(each.getModifiers()))) {
      return Optional.of(
          "a proxy cannot extend a class that is final or has only private constructors; open it");
    }
    for (Method each :
        ReflectionUtils.getUniqueDeclaredMethods(type, ReflectionUtils.USER_DECLARED_METHODS)) {
      if (!missesTheTarget(each)
          && CoroutineMethods.breaksInAProxy(new AnnotatedMethod(each, type))) {
        return Optional.of(
            "a proxy of its controller would break the suspend function "
                + each.getName()
                + "; have that return a value or a plain Flow");
      }
    }
    return Stream.of(ReflectionUtils.getUniqueDeclaredMethods(type, Controllers::missesTheTarget))
        .map(method -> new AnnotatedMethod(method, type))
        .filter(method -> CALLED_BY_SPRING.stream().anyMatch(method::has))
        .findFirst()
        .map(
            method ->
                "a proxy of its controller would break the private or final method "
                    + method.method().getName()
                    + "; make that an ordinary public one");
  }

  /** Such a method runs on the proxy itself, whose fields are null. */
  private static boolean missesTheTarget(Method method) {
    return (method.getModifiers() & (Modifier.PRIVATE | Modifier.FINAL)) != 0
        && !Modifier.isStatic(method.getModifiers());
  }
}
