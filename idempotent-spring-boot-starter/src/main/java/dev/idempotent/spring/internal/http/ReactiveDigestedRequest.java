package dev.idempotent.spring.internal.http;

import java.io.ByteArrayOutputStream;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.MediaType;
import org.springframework.http.codec.multipart.Part;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.util.StringUtils;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A request whose body is hashed as it is read. */
final class ReactiveDigestedRequest extends ServerHttpRequestDecorator {

  private static final HttpStatusCode TOO_LARGE = HttpStatusCode.valueOf(413);

  private final ServerWebExchange exchange;
  private final BooleanSupplier wanted;
  private volatile @Nullable BodyDigest digest;
  private volatile byte @Nullable [] readAhead;

  /** Does nothing unless {@code wanted} when the body is read. */
  ReactiveDigestedRequest(ServerWebExchange exchange, BooleanSupplier wanted) {
    super(exchange.getRequest());
    this.exchange = exchange;
    this.wanted = wanted;
  }

  @Override
  public Flux<DataBuffer> getBody() {
    return Flux.defer(this::body);
  }

  private Flux<DataBuffer> body() {
    byte[] ahead = readAhead;
    if (ahead != null) {
      return ahead.length == 0
          ? Flux.empty()
          : Flux.just(exchange.getResponse().bufferFactory().wrap(ahead));
    }
    if (!wanted.getAsBoolean()) {
      return super.getBody();
    }
    BodyDigest fresh = new BodyDigest(contentType(getHeaders()), getHeaders().getContentLength());
    return super.getBody().doOnNext(chunk -> add(chunk, fresh)).doOnComplete(() -> digest = fresh);
  }

  /** Returns the fingerprint, and leaves the handler all that it has not yet read. */
  Mono<RequestFingerprint> fingerprint(String requestLine) {
    RequestFingerprint fingerprint = new RequestFingerprint(requestLine);
    BodyDigest whole = digest;
    if (whole != null) {
      return Mono.just(fingerprint.body(whole));
    }
    if (isA("multipart/")) {
      return exchange
          .getMultipartData()
          .flatMapIterable(Map::values)
          .flatMapIterable(parts -> parts)
          .concatMap(part -> add(part, fingerprint))
          .then(Mono.just(fingerprint));
    }
    if (isA(MediaType.APPLICATION_FORM_URLENCODED_VALUE)) {
      return exchange
          .getFormData()
          .map(
              form -> {
                // A name without "=" has a null value here, and an empty one on MVC.
                form.forEach(
                    (name, values) ->
                        values.forEach(
                            value -> fingerprint.field(name, Objects.toString(value, ""))));
                return fingerprint.body(new BodyDigest(null));
              });
    }
    if (getHeaders().getContentLength() > BodyDigest.MAX_BUFFERED) {
      return Mono.error(tooLarge());
    }
    return super.getBody()
        .map(ReactiveRecordedResponse::consume)
        .collect(ByteArrayOutputStream::new, ReactiveDigestedRequest::append)
        .map(ByteArrayOutputStream::toByteArray)
        .map(
            body -> {
              readAhead = body;
              BodyDigest ahead = new BodyDigest(contentType(getHeaders()));
              ahead.write(body, 0, body.length);
              // A second guard asks too, and the server has no body left to give.
              digest = ahead;
              return fingerprint.body(ahead);
            });
  }

  boolean isForm() {
    return isA("multipart/") || isA(MediaType.APPLICATION_FORM_URLENCODED_VALUE);
  }

  private static void append(ByteArrayOutputStream body, byte[] chunk) {
    if (chunk.length > BodyDigest.MAX_BUFFERED - body.size()) {
      throw tooLarge();
    }
    body.writeBytes(chunk);
  }

  private static ResponseStatusException tooLarge() {
    return new ResponseStatusException(
        TOO_LARGE, "A streamed body that comes with an idempotency key can have 1 MB at most");
  }

  private static Mono<RequestFingerprint> add(Part part, RequestFingerprint fingerprint) {
    BodyDigest content = new BodyDigest(contentType(part.headers()));
    String filename = part.headers().getContentDisposition().getFilename();
    return part.content()
        .doOnNext(chunk -> add(chunk, content))
        // A method reference would name a superclass that older Spring versions lack.
        .doOnNext(buffer -> DataBufferUtils.release(buffer))
        .then(Mono.fromSupplier(() -> fingerprint.part(part.name(), filename, content.finish())));
  }

  /** Does not move the chunk's read position: the handler gets the very same chunk. */
  private static void add(DataBuffer chunk, BodyDigest digest) {
    try (DataBuffer.ByteBufferIterator bytes = chunk.readableByteBuffers()) {
      bytes.forEachRemaining(digest::write);
    }
  }

  private boolean isA(String type) {
    return StringUtils.startsWithIgnoreCase(contentType(getHeaders()), type);
  }

  private static @Nullable String contentType(HttpHeaders headers) {
    return headers.getFirst(HttpHeaders.CONTENT_TYPE);
  }
}
