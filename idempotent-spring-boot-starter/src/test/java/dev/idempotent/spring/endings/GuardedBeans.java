package dev.idempotent.spring.endings;

import dev.idempotent.Idempotent;
import dev.idempotent.OnDuplicate;
import dev.idempotent.spring.web.IdempotencyKey;
import dev.idempotent.spring.web.NoRepeatSubmit;
import dev.idempotent.spring.web.SubmitToken;
import java.lang.annotation.Annotation;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.description.annotation.AnnotationDescription;
import net.bytebuddy.description.modifier.Visibility;
import net.bytebuddy.dynamic.DynamicType;
import net.bytebuddy.dynamic.loading.ClassLoadingStrategy;
import net.bytebuddy.implementation.MethodCall;
import net.bytebuddy.implementation.SuperMethodCall;
import net.bytebuddy.implementation.attribute.MethodAttributeAppender;
import net.bytebuddy.implementation.bytecode.assign.Assigner;
import net.bytebuddy.matcher.ElementMatchers;
import org.springframework.core.ResolvableType;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.scheduling.annotation.Async;
import org.springframework.stereotype.Controller;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Generates guarded beans, so that no test has to repeat a method for each annotation. */
final class GuardedBeans {

  private static final AtomicInteger CLASSES = new AtomicInteger();

  private GuardedBeans() {}

  /**
   * Returns a class that has the methods of these cells, which are all of one front. One of them
   * would read:
   *
   * <pre>
   * &#64;PostMapping("/KEY_ON_MVC_FUTURE_OWN")
   * &#64;IdempotencyKey(keepOn = ProviderTimeout.class)
   * &#64;Transactional(transactionManager = "blocking", propagation = REQUIRED)
   * public CompletableFuture&lt;Receipt&gt; KEY_ON_MVC_FUTURE_OWN(&#64;RequestParam String id) {
   *   return (CompletableFuture&lt;Receipt&gt;) Work.run(id);
   * }
   * </pre>
   */
  static Class<?> forCells(List<Cell> cells) {
    Front front = cells.get(0).front();
    DynamicType.Builder<?> type = subclass(Object.class, front);
    if (front.isWeb()) {
      type = type.annotateType(annotation(RestController.class).build());
    }
    Set<String> defined = new HashSet<>();
    for (Cell cell : cells) {
      if (defined.add(cell.method())) {
        type = withMethod(type, cell);
      }
    }
    return load(type);
  }

  /**
   * Returns a controller that has these handlers under {@code /<front>}, each with that front's
   * annotation. Their first parameter is the key.
   */
  static Class<?> controller(Class<?> handlers, Front front) {
    return load(
        subclass(handlers, front)
            .annotateType(
                annotation(Controller.class).build(),
                annotation(RequestMapping.class).defineArray("path", "/" + front).build())
            .method(ElementMatchers.isAnnotatedWith(PostMapping.class))
            .intercept(SuperMethodCall.INSTANCE)
            .attribute(MethodAttributeAppender.ForInstrumentedMethod.EXCLUDING_RECEIVER)
            .annotateMethod(guard(front).build()));
  }

  private static DynamicType.Builder<?> subclass(Class<?> base, Front front) {
    String name = GuardedBeans.class.getName() + "$" + front + CLASSES.incrementAndGet();
    return new ByteBuddy().subclass(base).name(name);
  }

  private static Class<?> load(DynamicType.Builder<?> type) {
    return type.make()
        .load(
            GuardedBeans.class.getClassLoader(),
            ClassLoadingStrategy.UsingLookup.of(MethodHandles.lookup()))
        .getLoaded();
  }

  private static DynamicType.Builder<?> withMethod(DynamicType.Builder<?> type, Cell cell) {
    return type.defineMethod(cell.method(), returnType(cell.kind()), Visibility.PUBLIC)
        .withParameter(String.class, "id")
        .annotateParameter(annotation(RequestParam.class).build())
        .intercept(
            MethodCall.invoke(ReflectionUtils.findMethod(Work.class, "run", String.class))
                .withAllArguments()
                .withAssigner(Assigner.DEFAULT, Assigner.Typing.DYNAMIC))
        .annotateMethod(
            annotations(cell).stream().map(AnnotationDescription.Builder::build).toList());
  }

  private static Type returnType(Kind kind) {
    return kind.returnType.getTypeParameters().length == 0
        ? kind.returnType
        : ResolvableType.forClassWithGenerics(kind.returnType, Receipt.class).getType();
  }

  private static List<AnnotationDescription.Builder> annotations(Cell cell) {
    List<AnnotationDescription.Builder> annotations = new ArrayList<>();
    AnnotationDescription.Builder guard = guard(cell.front());
    boolean replies = cell.front() == Front.LISTENER && cell.kind() == Kind.VALUE;
    annotations.add(replies ? guard.define("onDuplicate", OnDuplicate.REPLAY) : guard);
    if (cell.front().isWeb()) {
      annotations.add(annotation(PostMapping.class).defineArray("path", "/" + cell.method()));
    }
    if (cell.front() == Front.LISTENER) {
      annotations.add(annotation(KafkaListener.class).defineArray("topics", "orders"));
    }
    if (cell.kind().isAsync()) {
      annotations.add(annotation(Async.class));
    }
    if (cell.transaction().declared != null) {
      annotations.add(
          annotation(Transactional.class)
              .define("transactionManager", cell.kind().isPublisher() ? "reactive" : "blocking")
              .define("propagation", cell.transaction().declared));
    }
    return annotations;
  }

  private static AnnotationDescription.Builder guard(Front front) {
    return switch (front) {
      case IDEMPOTENT, LISTENER -> keeping(Idempotent.class).define("key", "#p0");
      case NO_REPEAT_SUBMIT -> annotation(NoRepeatSubmit.class).define("ttl", 600L);
      case SUBMIT_TOKEN -> annotation(SubmitToken.class);
      case KEY_ON_MVC, KEY_ON_WEBFLUX -> keeping(IdempotencyKey.class);
      case BLOCK -> throw new IllegalArgumentException("A block needs no bean");
    };
  }

  private static AnnotationDescription.Builder keeping(Class<? extends Annotation> type) {
    return annotation(type).defineTypeArray("keepOn", ProviderTimeout.class);
  }

  private static AnnotationDescription.Builder annotation(Class<? extends Annotation> type) {
    return AnnotationDescription.Builder.ofType(type);
  }
}
