package dev.idempotent.compatibility.release;

import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * What a version's configuration metadata promises, as sentences. The names of our own types are
 * internal, so such a type is described by its values or members.
 */
final class PropertyFacts {
  private static final Pattern OUR_TYPE = Pattern.compile("dev\\.idempotent\\.[\\w.$]+");

  private final Set<String> facts = new TreeSet<>();
  private final ClassLoader types;

  private PropertyFacts(ClassLoader types) {
    this.types = types;
  }

  static Set<String> of(Version version) throws IOException, ClassNotFoundException {
    List<URL> urls = new ArrayList<>();
    for (Path jar : version.classPath()) {
      urls.add(jar.toUri().toURL());
    }
    JsonNode metadata =
        JsonMapper.shared().readTree(version.read("META-INF/spring-configuration-metadata.json"));
    try (URLClassLoader types =
        new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      PropertyFacts properties = new PropertyFacts(types);
      for (JsonNode property : metadata.path("properties")) {
        String name = property.path("name").asString();
        properties.describe(name, property.path("type").asString());
        if (property.has("defaultValue")) {
          properties.facts.add(name + " defaults to " + property.path("defaultValue"));
        }
      }
      return properties.facts;
    }
  }

  private void describe(String name, String typeName) throws ClassNotFoundException {
    Matcher ours = OUR_TYPE.matcher(typeName);
    if (!ours.find()) {
      facts.add(name + " is a " + typeName);
      return;
    }
    String path = ours.start() == 0 ? name : name + ".*";
    for (Field field : Class.forName(ours.group(), false, types).getDeclaredFields()) {
      if (field.isEnumConstant()) {
        facts.add(path + " may be " + field.getName());
      } else if (!Modifier.isStatic(field.getModifiers())) {
        describe(path + "." + field.getName(), field.getGenericType().getTypeName());
      }
    }
  }
}
