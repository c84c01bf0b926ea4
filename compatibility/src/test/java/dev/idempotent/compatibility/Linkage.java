package dev.idempotent.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.FieldVisitor;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;

/** Finds in class files, without loading them, what would be a LinkageError on some class path. */
final class Linkage {
  // Tags of the constant pool: JVM specification, section 4.4.
  private static final int UTF8 = 1;
  private static final int CLASS = 7;
  private static final int FIELD = 9;
  private static final int METHOD = 10;
  private static final int INTERFACE_METHOD = 11;

  private static final Pattern TYPE_IN_DESCRIPTOR = Pattern.compile("L((?:\\w++/)++[\\w$]++)[;<]");

  private final ClassLoader classPath;
  private final Map<String, Optional<Type>> types = new HashMap<>();

  /** A class file, with the access flags of its members by name and descriptor. */
  private record Type(ClassReader file, Map<String, Integer> members) {
    boolean is(int flag) {
      return (file.getAccess() & flag) != 0;
    }
  }

  Linkage(ClassLoader classPath) {
    this.classPath = classPath;
  }

  /** The faults of a class, named as in {@code java/lang/String}. */
  List<String> faultsOf(String name) {
    Type type = find(name).orElseThrow();
    List<String> faults = new ArrayList<>();
    for (int index = 1; index < type.file.getItemCount(); index++) {
      faultsOfConstant(type.file, type.file.getItem(index)).forEach(faults::add);
    }
    if (!type.is(Opcodes.ACC_ABSTRACT)) {
      unimplemented(name).forEach(method -> faults.add("does not implement " + method));
    }
    return faults.stream().distinct().map(fault -> name + " " + fault).toList();
  }

  private Stream<String> faultsOfConstant(ClassReader file, int offset) {
    // The slot after a long or a double is empty.
    int tag = offset == 0 ? 0 : file.readByte(offset - 1);
    char[] buffer = new char[file.getMaxStringLength()];
    return switch (tag) {
      case UTF8 -> {
        String text = new String(file.readBytes(offset + 2, file.readUnsignedShort(offset)), UTF_8);
        yield TYPE_IN_DESCRIPTOR.matcher(text).results().flatMap(type -> missing(type.group(1)));
      }
      case CLASS -> missing(file.readUTF8(offset, buffer));
      case FIELD, METHOD, INTERFACE_METHOD -> {
        int nameAndType = file.getItem(file.readUnsignedShort(offset + 2));
        String member = file.readUTF8(nameAndType, buffer) + file.readUTF8(nameAndType + 2, buffer);
        yield unresolved(tag, file.readClass(offset, buffer), member).stream();
      }
      default -> Stream.empty();
    };
  }

  private Stream<String> missing(String name) {
    return name.startsWith("[") || find(name).isPresent()
        ? Stream.empty()
        : Stream.of("needs the class " + name);
  }

  private Optional<String> unresolved(int tag, String owner, String member) {
    // The compiler has checked the JDK's members, and a missing owner is reported as a class.
    Optional<Type> type = owner.startsWith("java/") ? Optional.empty() : find(owner);
    if (type.isEmpty()) {
      return Optional.empty();
    }
    if (tag != FIELD && type.get().is(Opcodes.ACC_INTERFACE) != (tag == INTERFACE_METHOD)) {
      return Optional.of("mistakes class and interface in " + owner);
    }
    Stream<Type> holders = member.startsWith("<init>") ? type.stream() : hierarchy(owner);
    return holders.anyMatch(holder -> holder.members.containsKey(member))
        ? Optional.empty()
        : Optional.of("needs " + owner + "." + member);
  }

  private Stream<String> unimplemented(String name) {
    Map<String, Boolean> implemented = new HashMap<>();
    hierarchy(name)
        .flatMap(type -> type.members.entrySet().stream())
        .forEach(
            member ->
                implemented.merge(
                    member.getKey(),
                    (member.getValue() & Opcodes.ACC_ABSTRACT) == 0,
                    Boolean::logicalOr));
    return implemented.keySet().stream().filter(member -> !implemented.get(member));
  }

  private Stream<Type> hierarchy(String name) {
    return find(name).stream()
        .flatMap(
            type -> {
              Stream<String> parents =
                  Stream.concat(
                      Stream.ofNullable(type.file.getSuperName()),
                      Stream.of(type.file.getInterfaces()));
              return Stream.concat(Stream.of(type), parents.flatMap(this::hierarchy));
            });
  }

  private Optional<Type> find(String name) {
    return types.computeIfAbsent(name, this::read);
  }

  private Optional<Type> read(String name) {
    try (InputStream in = classPath.getResourceAsStream(name + ".class")) {
      if (in == null) {
        return Optional.empty();
      }
      Type type = new Type(new ClassReader(in), new HashMap<>());
      type.file.accept(new MemberCollector(type.members), ClassReader.SKIP_CODE);
      return Optional.of(type);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static final class MemberCollector extends ClassVisitor {
    private final Map<String, Integer> members;

    MemberCollector(Map<String, Integer> members) {
      super(SpringAsmInfo.ASM_VERSION);
      this.members = members;
    }

    @Override
    public FieldVisitor visitField(
        int access, String name, String descriptor, String signature, Object value) {
      members.put(name + descriptor, access);
      return null;
    }

    @Override
    public MethodVisitor visitMethod(
        int access, String name, String descriptor, String signature, String[] exceptions) {
      members.put(name + descriptor, access);
      return null;
    }
  }
}
