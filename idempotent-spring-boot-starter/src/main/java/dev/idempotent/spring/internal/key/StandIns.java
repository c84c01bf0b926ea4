package dev.idempotent.spring.internal.key;

import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.MessageLite;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.stream.Stream;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.proxy.HibernateProxy;
import org.hibernate.proxy.LazyInitializer;
import org.jspecify.annotations.Nullable;
import org.springframework.http.codec.multipart.FilePart;
import org.springframework.util.StringUtils;
import org.springframework.web.multipart.MultipartFile;

/**
 * What a fingerprint takes in place of other libraries' objects, whose fields change as they are
 * used. Each library has a class of its own here, so that it is loaded only if it is present.
 */
final class StandIns {

  private StandIns() {}

  enum Library {
    NONE(""),
    HIBERNATE_PROXY("org.hibernate.proxy.HibernateProxy"),
    HIBERNATE_COLLECTION("org.hibernate.collection.spi.PersistentCollection"),
    PROTOBUF("com.google.protobuf.MessageLite"),
    MULTIPART_FILE("org.springframework.web.multipart.MultipartFile");

    private final String type;

    Library(String type) {
      this.type = type;
    }

    static Library of(List<String> supertypes) {
      return Stream.of(values())
          .filter(each -> supertypes.contains(each.type))
          .findFirst()
          .orElse(NONE);
    }
  }

  /** Returns null if the value counts as it is. Nothing is loaded from a database. */
  static @Nullable Object of(Object value, Library library) {
    return switch (library) {
      case HIBERNATE_PROXY -> Entities.reference(value);
      case HIBERNATE_COLLECTION -> Entities.isLoaded(value) ? null : "not loaded";
      case PROTOBUF -> Messages.content(value);
      default -> null;
    };
  }

  /** Returns the name of an uploaded file, or nothing. */
  static List<Object> fileName(Object value, ClassLayout layout) {
    String name = null;
    if (layout.library() == Library.MULTIPART_FILE) {
      name = ((MultipartFile) value).getOriginalFilename();
    } else if (layout.kind() == ClassLayout.Kind.SERVLET_PART) {
      name = ((jakarta.servlet.http.Part) value).getSubmittedFileName();
    } else if (layout.kind() == ClassLayout.Kind.REACTIVE_PART && value instanceof FilePart file) {
      name = file.filename();
    }
    return StringUtils.hasLength(name) ? List.of(name) : List.of();
  }

  private static final class Entities {

    static Object reference(Object proxy) {
      LazyInitializer entity = ((HibernateProxy) proxy).getHibernateLazyInitializer();
      return List.of(entity.getPersistentClass().getSimpleName(), entity.getInternalIdentifier());
    }

    /** One that has been added to counts as loaded, or the additions would not be seen. */
    static boolean isLoaded(Object value) {
      PersistentCollection<?> collection = (PersistentCollection<?>) value;
      return collection.wasInitialized() || collection.hasQueuedOperations();
    }
  }

  private static final class Messages {

    static Object content(Object value) {
      MessageLite message = (MessageLite) value;
      Fingerprint.Content bytes = target -> write(message, target);
      return List.of(value.getClass().getSimpleName(), bytes);
    }

    /** The usual serialization would write a map's entries in the order in which they were put. */
    private static void write(MessageLite message, OutputStream target) throws IOException {
      CodedOutputStream out =
          CodedOutputStream.newInstance(
              target, Math.min(message.getSerializedSize(), CodedOutputStream.DEFAULT_BUFFER_SIZE));
      out.useDeterministicSerialization();
      message.writeTo(out);
      out.flush();
    }
  }
}
