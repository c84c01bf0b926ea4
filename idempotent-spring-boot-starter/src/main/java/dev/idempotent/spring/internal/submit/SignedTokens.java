package dev.idempotent.spring.internal.submit;

import dev.idempotent.internal.guard.ErrorCode;
import dev.idempotent.internal.guard.Hash;
import dev.idempotent.internal.guard.Wording;
import dev.idempotent.spring.CallContext;
import dev.idempotent.spring.internal.run.GuardKit;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Issues and checks tokens. They are signed, not stored, so only a spent one takes up room. */
public final class SignedTokens {

  /** One namespace for all handlers, since a token is good for one submit to any of them. */
  static final String NAMESPACE = "submit-token";

  /** How far the store's own clock may step back without harm to fresh tokens. */
  private static final Duration SLACK = Duration.ofSeconds(5);

  private final SecureRandom random = new SecureRandom();
  private final GuardKit kit;
  private final Duration ttl;
  private final String epochKey;
  private volatile @Nullable TokenSecret lastSeen;

  public SignedTokens(GuardKit kit) {
    this.kit = kit;
    this.ttl = kit.settings().properties().token().ttl();
    this.epochKey = TokenSecret.key(kit.settings().properties().keyPrefix());
  }

  /** Returns a token for the caller on this thread. */
  public String issue() {
    CallContext context = kit.contexts().current();
    String caller = kit.callers().of(context);
    if (caller == null && context.requestLine() == null && kit.settings().properties().enabled()) {
      throw new IllegalStateException(
          "A submit token belongs to its caller; issue it on the thread of a Spring MVC request");
    }
    Wording wording = kit.wordings().of(context, "");
    byte[] idBytes = new byte[16];
    random.nextBytes(idBytes);
    String id = Hash.text(idBytes);
    String key = kit.keys().of(context, wording, NAMESPACE, id);
    TokenSecret epoch =
        epoch(wording)
            .orElseGet(
                () ->
                    await(
                        TokenSecret.start(kit.guard().store(), epochKey, random.nextLong()),
                        wording));
    long expiry = epoch.millis() + ttl.toMillis();
    String signature =
        SignedToken.signature(epoch.secret(), expiry, key, Objects.toString(caller, ""));
    return new SignedToken(id, expiry, signature).text();
  }

  /** Returns how long a spent token's key must stay to outlive the token. */
  Duration spentFor() {
    return ttl.plus(SLACK);
  }

  /** Returns the token if it was issued to this caller, or throws. It writes nothing. */
  Presented authenticate(@Nullable String text, CallContext context) {
    Wording wording = kit.wordings().of(context, "");
    if (text == null || text.isBlank()) {
      throw wording.error(ErrorCode.TOKEN_MISSING, null);
    }
    SignedToken token = SignedToken.parse(text.strip());
    if (token == null) {
      throw wording.error(ErrorCode.TOKEN_INVALID, null);
    }
    TokenSecret epoch = lastSeen;
    if (epoch == null || !isSigned(token, epoch, context, wording)) {
      epoch =
          epoch(wording)
              .filter(current -> isSigned(token, current, context, wording))
              .orElseThrow(() -> wording.error(ErrorCode.TOKEN_INVALID, null));
    }
    return new Presented(token, epoch, wording);
  }

  /**
   * Throws unless the token is still in force. Asked once its key is claimed, this proves that the
   * key was free because nobody had spent it, and not because it had expired or been lost.
   */
  void confirm(Presented presented) {
    TokenSecret now = epoch(presented.wording()).orElse(null);
    long left =
        now != null && now.secret() == presented.signedIn().secret()
            ? presented.token().expiry() - now.millis()
            : 0;
    // A token from before the ttl was shortened would outlive its key.
    if (left <= 0 || left > spentFor().toMillis()) {
      throw presented.wording().error(ErrorCode.TOKEN_INVALID, null);
    }
  }

  private Optional<TokenSecret> epoch(Wording wording) {
    Optional<TokenSecret> epoch = await(TokenSecret.find(kit.guard().store(), epochKey), wording);
    lastSeen = epoch.orElse(null);
    return epoch;
  }

  private static <T> T await(CompletableFuture<T> storeOperation, Wording wording) {
    try {
      return storeOperation.join();
    } catch (CompletionException failure) {
      throw wording.error(ErrorCode.STORE_UNAVAILABLE, failure.getCause());
    }
  }

  /** The page that carries a token often starts the session, so its caller had none yet. */
  private boolean isSigned(
      SignedToken token, TokenSecret epoch, CallContext context, Wording wording) {
    String key = kit.keys().of(context, wording, NAMESPACE, token.id());
    return Stream.of(context, new BeforeSession(context))
        .map(candidate -> Objects.toString(kit.callers().of(candidate), ""))
        .anyMatch(caller -> token.isSigned(epoch.secret(), key, caller));
  }

  /** A token whose signature is good. */
  record Presented(SignedToken token, TokenSecret signedIn, Wording wording) {}

  private record BeforeSession(CallContext now) implements CallContext {
    @Override
    public @Nullable String principal() {
      return now.principal();
    }

    @Override
    public @Nullable String header(String name) {
      return now.header(name);
    }

    @Override
    public @Nullable Object attribute(String name) {
      return now.attribute(name);
    }

    @Override
    public @Nullable String address() {
      return now.address();
    }

    @Override
    public Locale locale() {
      return now.locale();
    }
  }
}
