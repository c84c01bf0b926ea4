package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.ErrorCode;
import dev.idempotent.internal.guard.Wording;
import dev.idempotent.spring.CallContext;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.springframework.context.MessageSource;

/**
 * Words errors: by the annotation's message, else the application's {@code idempotent.<code>}, else
 * ours.
 */
public final class Wordings {

  private static final Set<ErrorCode> TOLD_TO_DUPLICATES =
      Set.of(ErrorCode.DUPLICATE_REQUEST, ErrorCode.REQUEST_IN_PROGRESS);

  private final MessageSource messages;

  public Wordings(MessageSource messages) {
    this.messages = messages;
  }

  /** Returns the wording for one caller. The message is text, {@code {code}}, or empty for none. */
  public Wording of(CallContext context, String message) {
    return code -> {
      boolean own = !message.isEmpty() && TOLD_TO_DUPLICATES.contains(code);
      if (own && !(message.startsWith("{") && message.endsWith("}"))) {
        return message;
      }
      Locale locale = context.locale();
      String name = own ? message.substring(1, message.length() - 1) : "idempotent." + code.code();
      return Objects.requireNonNullElse(
          messages.getMessage(name, null, code.text(locale), locale), code.text(locale));
    };
  }
}
