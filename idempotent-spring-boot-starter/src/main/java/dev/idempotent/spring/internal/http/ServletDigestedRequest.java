package dev.idempotent.spring.internal.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.Part;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PushbackInputStream;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.http.server.ServletServerHttpRequest;
import org.springframework.util.StringUtils;
import org.springframework.web.multipart.MultipartFile;
import org.springframework.web.multipart.MultipartRequest;
import org.springframework.web.util.WebUtils;

/** A request whose body is hashed as it is read. */
class ServletDigestedRequest extends HttpServletRequestWrapper {

  private final HttpServletRequest request;
  private final BooleanSupplier wanted;
  private @Nullable Body latest;

  /**
   * The stream that the fingerprint is made from: of several, the one that has been read furthest.
   */
  private @Nullable Body hashed;

  private @Nullable BufferedReader reader;
  private boolean handedOut;
  private boolean streamed;

  /** Does nothing unless {@code wanted} when the body is asked for. */
  ServletDigestedRequest(HttpServletRequest request, BooleanSupplier wanted) {
    super(request);
    this.request = request;
    this.wanted = wanted;
  }

  @Override
  public ServletInputStream getInputStream() throws IOException {
    if (latest == null && !wanted.getAsBoolean()) {
      return super.getInputStream();
    }
    // What was read ahead for the fingerprint is in this stream only.
    if (latest == null || handedOut) {
      open();
    }
    handedOut = true;
    return requireNonNull(latest);
  }

  @Override
  public BufferedReader getReader() throws IOException {
    if (latest == null && !wanted.getAsBoolean()) {
      return super.getReader();
    }
    // Opening may drop the reader of an earlier stream.
    ServletInputStream stream = getInputStream();
    if (reader == null) {
      String encoding = Objects.requireNonNullElse(getCharacterEncoding(), ISO_8859_1.name());
      reader = new BufferedReader(new InputStreamReader(stream, encoding));
    }
    return reader;
  }

  /**
   * A server has one stream. A filter that makes the body re-readable gives a new one each time.
   */
  private void open() throws IOException {
    ServletInputStream source = super.getInputStream();
    if (latest == null || latest.source != source) {
      hashed = furthest();
      latest = new Body(source, new BodyDigest(getContentType(), getContentLengthLong()));
      reader = null;
    }
  }

  private @Nullable Body furthest() {
    return streamed
            || (hashed != null && latest != null && hashed.digest.length() > latest.digest.length())
        ? hashed
        : latest;
  }

  /** Returns the fingerprint, and leaves the handler all that it has not yet read. */
  RequestFingerprint fingerprint(String requestLine) throws IOException {
    RequestFingerprint fingerprint = new RequestFingerprint(requestLine);
    if (isMultipart() && addParts(fingerprint)) {
      return fingerprint;
    }
    boolean form = addFields(fingerprint);
    boolean unopened = latest == null;
    if (unopened) {
      open();
    }
    Body rest = requireNonNull(furthest());
    hashed = rest;
    byte[] ahead = rest.readAhead();
    streamed = ahead.length > BodyDigest.MAX_BUFFERED;
    // The server has used a form's body up for the parameters. Spring can put it together again.
    rest.ahead =
        form && unopened && ahead.length == 0
            ? new ServletServerHttpRequest(request).getBody()
            : new ByteArrayInputStream(ahead);
    return fingerprint.body(streamed ? null : rest.digest);
  }

  /** Returns the fingerprint of a form's fields or parts, and leaves any other body alone. */
  RequestFingerprint fields() throws IOException {
    RequestFingerprint fingerprint = new RequestFingerprint("");
    if (!(isMultipart() && addParts(fingerprint))) {
      addFields(fingerprint);
    }
    return fingerprint;
  }

  private boolean addFields(RequestFingerprint fingerprint) {
    boolean form = isA(MediaType.APPLICATION_FORM_URLENCODED_VALUE);
    if (form) {
      getParameterMap()
          .forEach((name, values) -> List.of(values).forEach(v -> fingerprint.field(name, v)));
    }
    return form;
  }

  boolean isMultipart() {
    return isA("multipart/");
  }

  boolean isForm() {
    return isMultipart() || isA(MediaType.APPLICATION_FORM_URLENCODED_VALUE);
  }

  HttpMessageNotReadableException unreadable(IOException failure) {
    return new HttpMessageNotReadableException(
        "Could not read the request's body", failure, new ServletServerHttpRequest(this));
  }

  /** Returns whether the body was too long to be read ahead for the fingerprint. */
  boolean isStreamed() {
    return streamed;
  }

  /** Reads to the end of a body that was too long for the fingerprint; empty for any other. */
  String lateDigest() throws IOException {
    if (!streamed) {
      return "";
    }
    Body rest = requireNonNull(hashed);
    rest.transferTo(OutputStream.nullOutputStream());
    return rest.digest.finish();
  }

  private boolean isA(String type) {
    return StringUtils.startsWithIgnoreCase(getContentType(), type);
  }

  private boolean addParts(RequestFingerprint fingerprint) throws IOException {
    Collection<Part> parts;
    try {
      parts = getParts();
    } catch (ServletException | IllegalStateException leftToTheHandler) {
      return false;
    }
    for (Part part : parts) {
      String digest = BodyDigest.of(part.getContentType(), part.getInputStream());
      fingerprint.part(part.getName(), part.getSubmittedFileName(), digest);
    }
    // MockMvc's files are no parts.
    MultipartRequest resolved = WebUtils.getNativeRequest(request, MultipartRequest.class);
    if (parts.isEmpty() && resolved != null) {
      for (List<MultipartFile> files : resolved.getMultiFileMap().values()) {
        for (MultipartFile file : files) {
          String digest = BodyDigest.of(file.getContentType(), file.getInputStream());
          fingerprint.part(file.getName(), file.getOriginalFilename(), digest);
        }
      }
    }
    return true;
  }

  /** Closing it does nothing, since its end may still be needed. */
  private static final class Body extends ServletInputStream {

    private final ServletInputStream source;
    private final BodyDigest digest;
    private final byte[] one = new byte[1];
    private InputStream ahead = InputStream.nullInputStream();

    Body(ServletInputStream source, BodyDigest digest) {
      this.source = source;
      this.digest = digest;
    }

    /** Reads a byte more than may be kept. Most often nothing is left, which takes no buffer. */
    byte[] readAhead() throws IOException {
      int first = read();
      if (first < 0) {
        return new byte[0];
      }
      PushbackInputStream all = new PushbackInputStream(this);
      all.unread(first);
      return all.readNBytes(BodyDigest.MAX_BUFFERED + 1);
    }

    @Override
    public int read() throws IOException {
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
      int count = ahead.read(target, offset, length);
      if (count < 0) {
        count = source.read(target, offset, length);
        digest.write(target, offset, Math.max(count, 0));
      }
      return count;
    }

    @Override
    public boolean isFinished() {
      return !hasReadAhead() && source.isFinished();
    }

    @Override
    public boolean isReady() {
      return hasReadAhead() || source.isReady();
    }

    private boolean hasReadAhead() {
      return ahead instanceof ByteArrayInputStream bytes && bytes.available() > 0;
    }

    @Override
    public void setReadListener(ReadListener listener) {
      source.setReadListener(listener);
    }
  }
}
