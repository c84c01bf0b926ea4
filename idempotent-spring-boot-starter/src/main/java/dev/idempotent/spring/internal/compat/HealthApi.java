package dev.idempotent.spring.internal.compat;

import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.util.ClassUtils;

/** Boot's health types, which have the same shape in 3.5 and 4 but lie in different packages. */
public final class HealthApi {

  private static final ClassLoader LOADER = HealthApi.class.getClassLoader();

  private final Class<?> indicator;
  private final Method status;
  private final Method build;

  private HealthApi(String pack) {
    indicator = ClassUtils.resolveClassName(pack + ".HealthIndicator", LOADER);
    status =
        ClassUtils.getMethod(
            ClassUtils.resolveClassName(pack + ".Health", LOADER), "status", String.class);
    build = ClassUtils.getMethod(status.getReturnType(), "build");
  }

  /** Returns empty if the application has no health checks. */
  public static Optional<HealthApi> find() {
    return Stream.of(
            "org.springframework.boot.health.contributor",
            "org.springframework.boot.actuate.health")
        .filter(pack -> ClassUtils.isPresent(pack + ".HealthIndicator", LOADER))
        .findFirst()
        .map(HealthApi::new);
  }

  public Class<?> indicatorType() {
    return indicator;
  }

  /** Returns a {@code HealthIndicator} that reports the given status code. */
  public Object indicator(Supplier<String> code) {
    return Proxy.newProxyInstance(
        indicator.getClassLoader(),
        new Class<?>[] {indicator},
        (proxy, method, arguments) -> {
          if (method.getDeclaringClass() == Object.class) {
            return method.getName().equals("equals")
                ? proxy == arguments[0]
                : method.invoke(code, arguments);
          }
          return build.invoke(status.invoke(null, code.get()));
        });
  }

  /** Keeps the proxy and the methods in a native image. */
  public void registerHints(RuntimeHints hints) {
    hints.proxies().registerJdkProxy(indicator);
    hints
        .reflection()
        .registerMethod(status, ExecutableMode.INVOKE)
        .registerMethod(build, ExecutableMode.INVOKE);
  }
}
