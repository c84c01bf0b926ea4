package dev.idempotent.spring.sameness;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.idempotent.spring.testing.TestApp;
import dev.idempotent.spring.web.NoRepeatSubmit;
import io.netty.channel.ChannelOption;
import io.netty.channel.FixedRecvByteBufAllocator;
import org.junit.jupiter.api.Tag;
import org.springframework.boot.reactor.netty.NettyServerCustomizer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.codec.multipart.FilePart;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestPart;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.netty.http.server.HttpServer;

@Tag("slow")
class SameRequestOnWebFluxTest extends SameRequestCases {

  @Override
  TestApp application() {
    return onWebFlux(Visits.class, Handlers.class, Reactive.class, WholeReads.class);
  }

  /** Spring's multipart parser fails on some ways to cut a body into chunks. */
  static class WholeReads implements NettyServerCustomizer {
    @Override
    public HttpServer apply(HttpServer server) {
      return server.childOption(
          ChannelOption.RECVBUF_ALLOCATOR, new FixedRecvByteBufAllocator(16_384));
    }
  }

  @RestController
  static class Reactive {
    @PostMapping("/upload")
    @NoRepeatSubmit(ttl = 30)
    public Mono<String> upload(@RequestPart FilePart file) {
      return runLater();
    }

    @PostMapping("/raw/form")
    @NoRepeatSubmit(ttl = 30)
    public Mono<String> rawForm(ServerWebExchange exchange) {
      return raw(exchange.getRequest());
    }

    @PostMapping("/raw")
    @NoRepeatSubmit(ttl = 30)
    public Mono<String> raw(ServerHttpRequest request) {
      return DataBufferUtils.join(request.getBody())
          .map(
              body -> {
                String text = body.toString(UTF_8);
                DataBufferUtils.release(body);
                return text;
              });
    }
  }
}
