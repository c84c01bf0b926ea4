package dev.idempotent.spring.internal.compat;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.Label;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.util.StringUtils;

/**
 * Finds the fields that a class's constructors fill from the clock or a random source. It reads the
 * class file, with Spring's copy of ASM, since making an instance to see could have effects. Where
 * there is no class file, as in a native image, it finds none.
 */
public final class ConstructorStamps extends ClassVisitor {

  /** Matched against {@code owner.name(parameters)}. */
  private static final Pattern NEW_EACH_TIME =
      Pattern.compile(
          ".*\\.(now\\(.*|(currentTimeMillis|nanoTime|nextId\\w*|incrementAndGet|getAndIncrement)\\(\\))"
              + "|.*(Random\\w*|Id(Util|Worker)s?|UUID\\w*)\\.((next|random|fast|simple|generate)\\w*\\(.*|get\\w*Id\\w*\\(\\))"
              + "|java/util/(Date\\.<init>|Calendar\\.getInstance)\\(\\)|java/lang/Math\\.random\\(\\)");

  private static final String LOMBOK_DEFAULT = "$default$";

  private final String owner;
  private final List<Field> fields;
  private final Set<Field> stamps = new HashSet<>();

  private ConstructorStamps(Class<?> type, List<Field> fields) {
    super(SpringAsmInfo.ASM_VERSION);
    this.owner = type.getName().replace('.', '/');
    this.fields = fields;
  }

  /** Returns those of the fields that are stamped. */
  public static Set<Field> among(List<Field> fields) {
    Set<Field> stamps = new HashSet<>();
    fields.stream()
        .collect(Collectors.groupingBy(Field::getDeclaringClass))
        .forEach((type, own) -> stamps.addAll(new ConstructorStamps(type, own).read(type)));
    return Set.copyOf(stamps);
  }

  private Set<Field> read(Class<?> type) {
    try (InputStream file = type.getResourceAsStream("/" + owner + ".class")) {
      if (file != null) {
        new ClassReader(file).accept(this, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
      }
      return stamps;
    } catch (IOException failure) {
      throw new UncheckedIOException("Could not read the class file of " + type, failure);
    }
  }

  @Override
  public @Nullable MethodVisitor visitMethod(
      int access,
      String name,
      String descriptor,
      @Nullable String signature,
      String @Nullable [] thrown) {
    return name.equals("<init>") || name.startsWith(LOMBOK_DEFAULT) ? new Flow(name) : null;
  }

  private void stamp(String name) {
    fields.stream().filter(field -> field.getName().equals(name)).forEach(stamps::add);
  }

  /** Follows a fresh value through one method, to the end of the statement that makes it. */
  private final class Flow extends MethodVisitor {

    private final String method;
    private final Map<Integer, String> inVariables = new HashMap<>();

    /** The descriptor of the fresh value's type, while one is on the stack. */
    private @Nullable String fresh;

    Flow(String method) {
      super(SpringAsmInfo.ASM_VERSION);
      this.method = method;
    }

    @Override
    public void visitMethodInsn(
        int opcode, String type, String name, String descriptor, boolean isInterface) {
      int end = descriptor.indexOf(')') + 1;
      boolean constructs = name.equals("<init>");
      if (NEW_EACH_TIME.matcher(type + "." + name + descriptor.substring(0, end)).matches()) {
        fresh = constructs ? "L" + type + ";" : descriptor.substring(end);
      } else if (fresh != null && type.equals(owner) && descriptor.endsWith("V")) {
        passedOn(name, fresh);
        fresh = null;
      } else if (descriptor.endsWith("V") && !constructs) {
        fresh = null;
      }
    }

    /**
     * Marks the field of a value that is passed to a setter, or to another constructor. There the
     * field is known only if no other has its type.
     */
    private void passedOn(String receiver, String descriptor) {
      List<Field> ofThatType =
          fields.stream()
              .filter(field -> field.getType().descriptorString().equals(descriptor))
              .toList();
      if (receiver.startsWith("set")) {
        stamp(StringUtils.uncapitalize(receiver.substring(3)));
      } else if (ofThatType.size() == 1 && descriptor.matches("Ljava/(time|util)/.*")) {
        stamps.addAll(ofThatType);
      }
    }

    @Override
    public void visitFieldInsn(int opcode, String type, String name, String descriptor) {
      if (opcode == Opcodes.PUTFIELD || opcode == Opcodes.PUTSTATIC) {
        if (fresh != null && type.equals(owner)) {
          stamp(name);
        }
        fresh = null;
      }
    }

    @Override
    public void visitVarInsn(int opcode, int variable) {
      if (opcode < Opcodes.ISTORE) {
        fresh = inVariables.getOrDefault(variable, fresh);
      } else if (fresh != null) {
        inVariables.put(variable, fresh);
        fresh = null;
      }
    }

    /** A value that is only tested, as in a check that a date has not passed, goes no further. */
    @Override
    public void visitJumpInsn(int opcode, Label target) {
      fresh = opcode == Opcodes.GOTO ? fresh : null;
    }

    @Override
    public void visitInsn(int opcode) {
      if (fresh != null && opcode >= Opcodes.IRETURN && opcode <= Opcodes.ARETURN) {
        stamp(method.replace(LOMBOK_DEFAULT, ""));
      }
      if (opcode == Opcodes.POP || opcode == Opcodes.POP2 || opcode == Opcodes.ATHROW) {
        fresh = null;
      }
    }
  }
}
