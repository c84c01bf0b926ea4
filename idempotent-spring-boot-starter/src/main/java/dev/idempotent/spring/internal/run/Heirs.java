package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Keys;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.util.ClassUtils;

/**
 * Keeps apart the repositories or HTTP clients that inherit one guarded method from an interface.
 * They have no class of the user's, so the method's default name is that interface's for them all.
 */
final class Heirs {

  private final Map<List<Object>, String> suffixes = new ConcurrentHashMap<>();
  private final ListableBeanFactory beans;

  Heirs(ListableBeanFactory beans) {
    this.beans = beans;
  }

  /** Returns what follows the operation's name in the namespace: nothing for an only heir. */
  String suffixOf(Class<?> base, Object proxy) {
    return suffixes.computeIfAbsent(
        List.of(base, proxy.getClass()), unknown -> find(base, proxy.getClass()));
  }

  private String find(Class<?> base, Class<?> proxy) {
    Class<?> own = base;
    for (Class<?> type : ClassUtils.getAllInterfacesForClassAsSet(proxy)) {
      own = own.isAssignableFrom(type) ? type : own;
    }
    return own == base || beans.getBeanNamesForType(base, true, false).length < 2
        ? ""
        : Keys.part("@" + own.getName());
  }
}
