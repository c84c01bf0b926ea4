package dev.idempotent.spring.internal.submit;

import dev.idempotent.spring.web.SubmitTokens;
import java.util.Map;
import org.springframework.http.CacheControl;
import org.springframework.http.MediaType;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;

/** {@code POST /idempotent/tokens}. It is no controller, so no component scan can switch it on. */
public final class TokenEndpoint {

  private TokenEndpoint() {}

  /** Returns the route. */
  public static RouterFunction<ServerResponse> of(SubmitTokens tokens) {
    return RouterFunctions.route()
        .POST(
            "/idempotent/tokens",
            request ->
                ServerResponse.ok()
                    .cacheControl(CacheControl.noStore())
                    .contentType(MediaType.APPLICATION_JSON)
                    .body(Map.of("token", tokens.issue())))
        .build();
  }
}
