package dev.idempotent.spring.internal.http;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import org.springframework.util.LinkedCaseInsensitiveMap;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * A response that is recorded, and whose end the client sees only after the claim's. All of it is
 * held back, unless it is flushed in pieces or outgrows the limit.
 */
final class ReactiveRecordedResponse extends ServerHttpResponseDecorator {

  private final long limit;
  private final BooleanSupplier wanted;
  private final Supplier<Mono<Void>> beforeEnd;
  private final ByteArrayOutputStream copy = new ByteArrayOutputStream();
  private volatile @Nullable HandlerHeaders handlerHeaders;
  private volatile @Nullable Map<String, List<String>> sentHeaders;
  private volatile boolean incomplete;

  /** Records nothing unless {@code wanted} when the body is written. */
  ReactiveRecordedResponse(
      ServerHttpResponse target,
      long limit,
      BooleanSupplier wanted,
      Supplier<Mono<Void>> beforeEnd) {
    super(target);
    this.limit = limit;
    this.wanted = wanted;
    this.beforeEnd = beforeEnd;
  }

  /** Counts the headers that are set from now on as the handler's. */
  void handlerStarts() {
    Map<String, List<String>> before = currentHeaders();
    // Spring sets a Flux's content type before it subscribes, but it must be replayed too.
    before.remove(HttpHeaders.CONTENT_TYPE);
    handlerHeaders = new HandlerHeaders(before);
  }

  @Override
  public Mono<Void> writeWith(Publisher<? extends DataBuffer> body) {
    if (!wanted.getAsBoolean()) {
      return super.writeWith(body);
    }
    ByteArrayOutputStream held = new ByteArrayOutputStream();
    Flux<DataBuffer> allButTheLast =
        record(body)
            .handle(
                (chunk, sink) -> {
                  if (incomplete && chunk.length > 0 && held.size() > 0) {
                    sink.next(send(held));
                  }
                  held.writeBytes(chunk);
                });
    Mono<DataBuffer> last = Mono.fromSupplier(() -> held.size() == 0 ? null : send(held));
    return super.writeWith(allButTheLast.concatWith(Mono.defer(beforeEnd).then(last)));
  }

  @Override
  public Mono<Void> writeAndFlushWith(Publisher<? extends Publisher<? extends DataBuffer>> body) {
    if (!wanted.getAsBoolean()) {
      return super.writeAndFlushWith(body);
    }
    return super.writeAndFlushWith(
        record(Flux.from(body).concatMap(DataBufferUtils::join))
            .map(piece -> Mono.just(send(piece)))
            .concatWith(Mono.defer(beforeEnd).then(Mono.empty())));
  }

  @Override
  public Mono<Void> setComplete() {
    return Mono.defer(beforeEnd)
        .doOnSuccess(ended -> noteHeaders())
        .then(Mono.defer(super::setComplete));
  }

  private Flux<byte[]> record(Publisher<? extends DataBuffer> body) {
    return Flux.from(body)
        .map(ReactiveRecordedResponse::consume)
        .doOnNext(this::keep)
        .doOnCancel(() -> incomplete = true)
        .doOnError(failure -> brokeOff());
  }

  private void keep(byte[] chunk) {
    incomplete = incomplete || chunk.length > limit - copy.size();
    if (!incomplete) {
      copy.writeBytes(chunk);
    }
  }

  /** If nothing was sent, an exception handler may write another body in this one's place. */
  private void brokeOff() {
    incomplete = sentHeaders != null;
    copy.reset();
  }

  private DataBuffer send(ByteArrayOutputStream held) {
    byte[] bytes = held.toByteArray();
    held.reset();
    return send(bytes);
  }

  private DataBuffer send(byte[] bytes) {
    noteHeaders();
    return bufferFactory().wrap(bytes);
  }

  /** Once bytes are passed on, filters further out add headers of their own. */
  private void noteHeaders() {
    if (sentHeaders == null) {
      sentHeaders = currentHeaders();
    }
  }

  int status() {
    HttpStatusCode status = getStatusCode();
    return status == null ? 200 : status.value();
  }

  /** Returns the response, or null if it is too large or broke off. */
  @Nullable StoredResponse recorded() {
    HandlerHeaders own = handlerHeaders;
    Map<String, List<String>> headers =
        Objects.requireNonNullElseGet(sentHeaders, this::currentHeaders);
    return incomplete || own == null
        ? null
        : new StoredResponse(status(), own.among(headers), copy.toByteArray());
  }

  /** Sends a stored response in place of this one. */
  Mono<Void> replay(StoredResponse stored) {
    setRawStatusCode(stored.status());
    stored.headers().forEach(getHeaders()::put);
    getHeaders().set(KeyHeader.REPLAYED, "true");
    if (stored.kind() == StoredResponse.Kind.ERROR || stored.body().length == 0) {
      return super.setComplete();
    }
    getHeaders().setContentLength(stored.body().length);
    return super.writeWith(Mono.just(bufferFactory().wrap(stored.body())));
  }

  private Map<String, List<String>> currentHeaders() {
    Map<String, List<String>> all = new LinkedCaseInsensitiveMap<>();
    getHeaders().forEach((name, values) -> all.put(name, new ArrayList<>(values)));
    return all;
  }

  /** Returns the chunk's bytes, and releases it. */
  static byte[] consume(DataBuffer chunk) {
    try {
      ByteBuffer bytes = ByteBuffer.allocate(chunk.readableByteCount());
      chunk.toByteBuffer(bytes);
      return bytes.array();
    } finally {
      DataBufferUtils.release(chunk);
    }
  }
}
