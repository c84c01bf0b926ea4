package dev.idempotent.spring.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.springframework.http.HttpHeaders.CONTENT_LANGUAGE;
import static org.springframework.http.HttpHeaders.CONTENT_TYPE;
import static org.springframework.http.HttpHeaders.LOCATION;

import dev.idempotent.spring.internal.http.StoredResponse.Kind;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.LinkedCaseInsensitiveMap;

/** A response that is recorded, and that the client cannot see the end of until it is released. */
final class ServletRecordedResponse extends HttpServletResponseWrapper {

  private final HttpServletResponse target;
  private final long limit;
  private final BooleanSupplier wanted;
  private final HeldBody body;
  private final Map<String, List<String>> headers = new LinkedCaseInsensitiveMap<>();
  private @Nullable HandlerHeaders handlerHeaders;
  private @Nullable PrintWriter writer;

  /** The writer's encoding, while the body is the writer's. */
  private @Nullable String writerEncoding;

  private @Nullable String language;
  private Kind kind = Kind.WRITTEN;
  private String errorMessage = "";

  /** Does nothing unless {@code wanted} when something is written. */
  ServletRecordedResponse(HttpServletResponse target, long limit, BooleanSupplier wanted) {
    super(target);
    this.target = target;
    this.limit = limit;
    this.wanted = wanted;
    this.body = new HeldBody(target, limit, this::beforeSending);
  }

  /** Counts the headers that are set from now on as the handler's. */
  void handlerStarts() {
    handlerHeaders = new HandlerHeaders(currentHeaders());
  }

  /** Returns a recording of the error page that the server shows in place of this response. */
  ServletRecordedResponse continuedBy(HttpServletResponse errorPage) {
    ServletRecordedResponse next = new ServletRecordedResponse(errorPage, limit, () -> true);
    next.handlerStarts();
    // After an exception, the server has dropped the handler's headers.
    headers.keySet().retainAll(next.currentHeaders().keySet());
    next.headers.putAll(headers);
    return next;
  }

  HeldBody body() {
    return body;
  }

  boolean isError() {
    return kind == Kind.ERROR;
  }

  /** Returns the response, or null if it is too large. */
  @Nullable StoredResponse recorded() {
    beforeSending();
    // They are final now, and need not be read again when the response is sent.
    handlerHeaders = null;
    byte[] bytes = isError() ? errorMessage.getBytes(UTF_8) : body.bytes();
    return bytes == null
        ? null
        : new StoredResponse(kind, getStatus(), new LinkedHashMap<>(headers), bytes, "");
  }

  /** Lets the client have the rest. */
  void release() throws IOException {
    boolean redirectIsDue = kind == Kind.REDIRECT && !body.isReleased();
    body.release();
    if (redirectIsDue) {
      target.sendRedirect(getHeader(LOCATION));
    }
  }

  /** Sends a stored response in place of this one. */
  void replay(StoredResponse stored) throws IOException {
    writerEncoding = null;
    body.clear(true);
    target.setStatus(stored.status());
    stored.headers().forEach(this::replayHeader);
    target.setHeader(KeyHeader.REPLAYED, "true");
    if (stored.kind() == Kind.REDIRECT) {
      target.sendRedirect(getHeader(LOCATION));
    } else if (stored.kind() == Kind.ERROR) {
      fail(stored.status(), new String(stored.body(), UTF_8));
    } else if (stored.body().length > 0) {
      target.setContentLength(stored.body().length);
      target.getOutputStream().write(stored.body());
    }
  }

  private void replayHeader(String name, List<String> values) {
    for (int i = 0; i < values.size(); i++) {
      if (i == 0) {
        target.setHeader(name, values.get(i));
      } else {
        target.addHeader(name, values.get(i));
      }
    }
  }

  /** A server ignores a charset that is set after getWriter, but has not seen that call. */
  private void beforeSending() {
    if (writerEncoding != null && kind == Kind.WRITTEN) {
      target.setCharacterEncoding(writerEncoding);
    }
    noteHeaders();
  }

  /** Once bytes or an error are passed on, filters further out add headers of their own. */
  private void noteHeaders() {
    if (handlerHeaders != null && !body.isSending() && !isError()) {
      headers.putAll(handlerHeaders.among(currentHeaders()));
    }
  }

  private Map<String, List<String>> currentHeaders() {
    Map<String, List<String>> all = new LinkedCaseInsensitiveMap<>();
    getHeaderNames().forEach(name -> all.put(name, new ArrayList<>(getHeaders(name))));
    // Servers keep these two apart from the others.
    if (getContentType() != null) {
      all.put(CONTENT_TYPE, List.of(getContentType()));
    }
    if (language != null) {
      all.put(CONTENT_LANGUAGE, List.of(language));
    }
    return all;
  }

  @Override
  public void setLocale(Locale locale) {
    super.setLocale(locale);
    language = locale == null ? null : locale.toLanguageTag();
  }

  @Override
  public ServletOutputStream getOutputStream() throws IOException {
    writerEncoding = null;
    return wanted.getAsBoolean() ? body : super.getOutputStream();
  }

  @Override
  public PrintWriter getWriter() throws IOException {
    if (writer == null && wanted.getAsBoolean()) {
      // As a server does, so that the content type names the encoding.
      String encoding = getCharacterEncoding();
      setCharacterEncoding(encoding);
      writer = new PrintWriter(new UnbufferedWriter(body, encoding));
      writerEncoding = encoding;
    }
    return writer != null ? writer : super.getWriter();
  }

  @Override
  public void flushBuffer() throws IOException {
    if (wanted.getAsBoolean()) {
      body.flush();
    } else {
      super.flushBuffer();
    }
  }

  @Override
  public void resetBuffer() {
    if (kind != Kind.WRITTEN) {
      throw new IllegalStateException("The response is committed");
    }
    super.resetBuffer();
    body.clear(false);
    headers.clear();
  }

  @Override
  public void reset() {
    resetBuffer();
    super.reset();
    writer = null;
    writerEncoding = null;
    language = null;
  }

  @Override
  public boolean isCommitted() {
    return kind != Kind.WRITTEN || super.isCommitted();
  }

  @Override
  public void sendRedirect(String location) throws IOException {
    if (!wanted.getAsBoolean() || body.isReleased()) {
      super.sendRedirect(location);
      return;
    }
    resetBuffer();
    body.clear(true);
    setStatus(SC_FOUND);
    setHeader(LOCATION, location);
    kind = Kind.REDIRECT;
  }

  @Override
  public void sendError(int status) throws IOException {
    sendError(status, null);
  }

  @Override
  public void sendError(int status, @Nullable String message) throws IOException {
    body.clear(true);
    noteHeaders();
    kind = Kind.ERROR;
    errorMessage = message == null ? "" : message;
    // The server sends it when the filters have returned.
    fail(status, errorMessage);
  }

  private void fail(int status, String message) throws IOException {
    if (message.isEmpty()) {
      target.sendError(status);
    } else {
      target.sendError(status, message);
    }
  }
}
