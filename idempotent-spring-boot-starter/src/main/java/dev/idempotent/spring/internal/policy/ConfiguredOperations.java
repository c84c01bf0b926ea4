package dev.idempotent.spring.internal.policy;

import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Finds an operation's settings in {@code idempotent.operations}, by relaxed name, and warns of
 * entries that have no effect. Annotations ask at start-up; blocks of code ask at any time.
 */
public final class ConfiguredOperations {
  private static final Log LOG = LogFactory.getLog(ConfiguredOperations.class);

  // The keys of these three maps are relaxed names.
  private final Map<String, OperationSettings> settings = new HashMap<>();
  private final Map<String, String> asWritten = new HashMap<>();
  private final Map<String, Set<Setting>> withEffect = new ConcurrentHashMap<>();

  private final Set<String> declared = ConcurrentHashMap.newKeySet();
  private final Set<String> reported = ConcurrentHashMap.newKeySet();
  private volatile boolean started;

  ConfiguredOperations(IdempotentProperties properties) {
    // The binder lists entries in the order of their property sources.
    properties
        .operations()
        .forEach(
            (name, entry) -> {
              String key = Spelling.relaxed(name);
              settings.put(key, find(key).orElse(entry));
              asWritten.putIfAbsent(key, name);
            });
  }

  /** Returns the settings of an annotation's or a rule's operation. */
  OperationSettings of(String name, Policy.Type type) {
    declared.add(name);
    return use(name, Setting.of(type));
  }

  /** Returns a block's settings. Names may be generated, so only configured ones are kept. */
  public OperationSettings ofBlock(String name) {
    if (settings.isEmpty()) {
      return OperationSettings.NONE;
    }
    OperationSettings found = use(name, Setting.ofBlocks());
    if (!started) {
      return found;
    }
    String own = Spelling.relaxed(name);
    if (settings.containsKey(own)) {
      warnOfIdleSettings(own);
    } else {
      unused().stream()
          .filter(key -> Spelling.isNear(key, name))
          .forEach(key -> warnOfUnknownName(key, " The nearest is " + name + "."));
    }
    return found;
  }

  /**
   * Warns of what has had no effect by the end of the start.
   *
   * @param blocksMayFollow whether the application may yet run blocks, under names not seen so far
   */
  void check(boolean blocksMayFollow) {
    started = true;
    for (String key : unused()) {
      String nearest = Spelling.nearest(key, declared).orElse("");
      if (!blocksMayFollow || Spelling.isNear(key, nearest)) {
        warnOfUnknownName(key, nearest.isEmpty() ? "" : " The nearest is " + nearest + ".");
      } else {
        LOG.info(property(key) + " names no annotation or rule, so it is left for a block.");
      }
    }
    for (String key : withEffect.keySet()) {
      warnOfIdleSettings(key);
      Set<String> namesakes =
          declared.stream()
              .filter(name -> Spelling.relaxed(name).equals(key))
              .collect(Collectors.toCollection(TreeSet::new));
      if (namesakes.size() > 1) {
        LOG.warn(
            property(key)
                + " applies to all of "
                + namesakes
                + ", since case and punctuation do not count. Rename one to set them apart.");
      }
    }
  }

  private OperationSettings use(String name, Set<Setting> understood) {
    String key = Spelling.relaxed(name);
    if (settings.containsKey(key)) {
      withEffect.computeIfAbsent(key, first -> ConcurrentHashMap.newKeySet()).addAll(understood);
    }
    return find(key).only(understood);
  }

  private OperationSettings find(String key) {
    return settings.getOrDefault(key, OperationSettings.NONE);
  }

  private List<String> unused() {
    return settings.keySet().stream()
        .filter(key -> !withEffect.containsKey(key) && !reported.contains(key))
        .toList();
  }

  private void warnOfUnknownName(String key, String nearest) {
    if (reported.add(key)) {
      LOG.warn(
          property(key)
              + " has no effect: no annotation, rule or block so far has that name."
              + nearest);
    }
  }

  private void warnOfIdleSettings(String key) {
    Set<Setting> understood = EnumSet.noneOf(Setting.class);
    understood.addAll(withEffect.getOrDefault(key, Set.of()));
    List<Setting> idle =
        find(key).given().stream().filter(setting -> !understood.contains(setting)).toList();
    if (!idle.isEmpty() && reported.add(key)) {
      LOG.warn(
          property(key)
              + " sets "
              + idle
              + " to no effect: that kind of operation takes "
              + (understood.isEmpty() ? "no settings" : "only " + understood)
              + ".");
    }
  }

  private String property(String key) {
    return "idempotent.operations." + asWritten.get(key);
  }
}
