package dev.idempotent.spring.internal.codec;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.Handle;
import org.springframework.asm.Label;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;
import org.springframework.util.ClassUtils;

/**
 * Tells from the class file whether a getter, setter or constructor only moves values to or from
 * fields. No sample can show that: a getter may mask only what looks like a telephone number.
 */
final class PlainAccessors extends MethodVisitor {

  private final Set<String> fields = new HashSet<>();
  private boolean plain;

  private PlainAccessors() {
    super(SpringAsmInfo.ASM_VERSION);
  }

  /** Returns the fields that the member touches, or null if it does more or cannot be read. */
  static @Nullable Set<String> fieldsOf(Member member) throws IOException {
    if (member instanceof Field) {
      return Set.of(member.getName());
    }
    String signature =
        member instanceof Method method
            ? method.getName() + Type.getMethodDescriptor(method)
            : "<init>" + Type.getConstructorDescriptor((Constructor<?>) member);
    Class<?> owner = member.getDeclaringClass();
    PlainAccessors code = new PlainAccessors();
    try (InputStream file = owner.getResourceAsStream(ClassUtils.getClassFileName(owner))) {
      new ClassReader(file)
          .accept(
              new ClassVisitor(SpringAsmInfo.ASM_VERSION) {
                @Override
                public @Nullable MethodVisitor visitMethod(
                    int access, String name, String descriptor, String generic, String[] thrown) {
                  return signature.equals(name + descriptor) ? code : null;
                }
              },
              ClassReader.SKIP_DEBUG);
    }
    return code.plain ? code.fields : null;
  }

  @Override
  public void visitCode() {
    plain = true;
  }

  @Override
  public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
    plain &= (opcode == Opcodes.GETFIELD || opcode == Opcodes.PUTFIELD) && fields.add(name);
  }

  @Override
  public void visitInsn(int opcode) {
    plain &= opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN;
  }

  @Override
  public void visitMethodInsn(
      int opcode, String owner, String name, String descriptor, boolean onInterface) {
    plain &= name.equals("<init>") && owner.matches("java/lang/(Object|Record)");
  }

  @Override
  public void visitInvokeDynamicInsn(String name, String descriptor, Handle link, Object... more) {
    plain = false;
  }

  /** Any branch, loop or handler has a label. */
  @Override
  public void visitLabel(Label label) {
    plain = false;
  }

  @Override
  public void visitIincInsn(int variable, int increment) {
    plain = false;
  }
}
