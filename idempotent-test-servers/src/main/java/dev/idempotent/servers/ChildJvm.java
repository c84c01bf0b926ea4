package dev.idempotent.servers;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Another JVM on this one's class path, for tests that kill or freeze an application. */
public final class ChildJvm extends Child {
  private static final List<String> QUICK_START =
      List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xmx512m");

  private ChildJvm(List<String> args) {
    super(Programs.command(Path.of(System.getProperty("java.home"), "bin", "java"), args));
  }

  public static ChildJvm start(Class<?> mainClass, String... args) {
    return start(List.of(), mainClass, args);
  }

  /** As above, with JVM options that add to or override the quick-start ones. */
  public static ChildJvm start(List<String> jvmOptions, Class<?> mainClass, String... args) {
    List<String> all = new ArrayList<>(QUICK_START);
    all.addAll(jvmOptions);
    all.addAll(List.of("-cp", System.getProperty("java.class.path"), mainClass.getName()));
    all.addAll(List.of(args));
    return new ChildJvm(all);
  }
}
