package dev.idempotent.spring.internal.key;

import dev.idempotent.internal.guard.FormerKey;
import dev.idempotent.internal.guard.Keys;
import java.security.Principal;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.security.core.AuthenticatedPrincipal;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.userdetails.UserDetails;
import org.springframework.security.oauth2.core.ClaimAccessor;
import org.springframework.security.oauth2.core.OAuth2AuthenticatedPrincipal;
import org.springframework.util.ClassUtils;

/**
 * Names a principal. Spring Security and Shiro fall back on an object's {@code toString()}, which
 * may be new for each request or hold a password's hash, so such a caller is named by its {@link
 * Identity} instead.
 */
final class PrincipalNames {

  private static final ClassLoader LOADER = PrincipalNames.class.getClassLoader();
  private static final boolean SECURITY =
      ClassUtils.isPresent("org.springframework.security.core.Authentication", LOADER);
  private static final boolean OAUTH =
      ClassUtils.isPresent("org.springframework.security.oauth2.core.ClaimAccessor", LOADER);

  /** What a record, Lombok or an IDE writes. */
  private static final Pattern ALL_FIELDS = Pattern.compile("(?s)[\\w.$]++(@\\w++)? ?[\\[({].*=.*");

  private static final Pattern SECRET =
      Pattern.compile(
          "(?i)pass|pwd|secret|token|jwt|session|cookie|sign(ature)?=|hash|salt|key|credential|[\\w+/]{20}|\\b(pin|otp|ssn)\\b|card|\\$2[aby]\\$");

  private PrincipalNames() {}

  /**
   * Returns a caller without a name if nothing of the principal can be read.
   *
   * @param unnamed is told of a class that counts by all its fields
   */
  static Caller of(Principal principal, Consumer<Class<?>> unnamed) {
    String text = principal.getName();
    Object subject = SECURITY ? Security.subjectOf(principal) : principal;
    Caller plain = new Caller(text == null ? null : "user=" + text);
    if (text == null || subject == null || Scalars.text(subject) != null) {
      return plain;
    }
    boolean listsFields = ALL_FIELDS.matcher(text).matches();
    boolean isAddress = Texts.holdsAddress(text);
    if (subject instanceof Principal
        ? !listsFields && !isAddress
        : !text.equals(subject.toString())) {
      return plain;
    }
    Object identity = Identity.of(subject);
    if (identity == null) {
      return new Caller(isAddress ? null : "user=" + Keys.hashed(text));
    }
    // A superclass's fields, say, may be missing from the text.
    boolean showsAll = listsFields && Identity.isShownIn(text, identity);
    boolean secret = SECRET.matcher(text).find();
    if (showsAll && !isAddress && !secret && Identity.holdsOnlyNames(subject)) {
      return plain;
    }
    if (!Identity.isNamed(subject)) {
      unnamed.accept(subject.getClass());
    }
    boolean newEachTime = isAddress && !ClassLayout.overrides(subject.getClass(), "hashCode");
    return new Caller(
        "user=#" + Fingerprint.of(identity),
        "",
        "",
        newEachTime
            ? null
            : new Caller.Former(
                "user=" + text, showsAll ? FormerKey.Kind.SAME : FormerKey.Kind.SHARED, secret));
  }

  /** Returns the issuer of the principal's token, if it has one. */
  static @Nullable String issuerOf(Principal principal) {
    return SECURITY && OAUTH ? Objects.toString(OAuth.issuerOf(principal), null) : null;
  }

  private static final class Security {

    /** Returns the object whose text the name may be, or null if it has a name of its own. */
    static @Nullable Object subjectOf(Principal principal) {
      Object subject = principal instanceof Authentication token ? token.getPrincipal() : principal;
      return subject instanceof UserDetails || subject instanceof AuthenticatedPrincipal
          ? null
          : subject;
    }
  }

  private static final class OAuth {

    static @Nullable Object issuerOf(Principal principal) {
      Object subject = principal instanceof Authentication token ? token.getPrincipal() : null;
      if (subject instanceof ClaimAccessor token) {
        return token.getClaims().get("iss");
      }
      return subject instanceof OAuth2AuthenticatedPrincipal user
          ? user.getAttributes().get("iss")
          : null;
    }
  }
}
