package dev.idempotent.spring.internal.submit;

import dev.idempotent.spring.internal.key.Fingerprint;
import dev.idempotent.spring.internal.policy.SentRequest;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.Part;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.util.StringUtils;
import org.springframework.web.multipart.MultipartFile;
import org.springframework.web.multipart.MultipartRequest;
import org.springframework.web.util.WebUtils;

/**
 * What makes two submits of a form the same: its target, fields and files, as the browser sent
 * them. Stored receipts depend on this, so what goes into it never changes.
 */
final class FormContent {

  /** Spring Security writes the same CSRF token differently on each page. */
  private static final Set<String> LEFT_OUT = Set.of(TokenCheck.FIELD, "_csrf");

  private FormContent() {}

  /** Returns null if the body is no form, and so cannot be read again. */
  static @Nullable String fingerprint(HttpServletRequest request) {
    List<Object> files = new ArrayList<>();
    if (hasType(request, MediaType.MULTIPART_FORM_DATA_VALUE)) {
      try {
        addFiles(request, files);
      } catch (IOException | ServletException | IllegalStateException multipartIsOff) {
        return null;
      }
    } else if (SentRequest.hasBody(request.getContentLengthLong(), request::getHeader)
        && !hasType(request, MediaType.APPLICATION_FORM_URLENCODED_VALUE)) {
      return null;
    }
    Map<String, String[]> fields = new HashMap<>(request.getParameterMap());
    fields.keySet().removeAll(LEFT_OUT);
    return Fingerprint.of(request.getMethod(), request.getRequestURI(), fields, files);
  }

  private static void addFiles(HttpServletRequest request, List<Object> files)
      throws IOException, ServletException {
    for (Part part : request.getParts()) {
      if (!LEFT_OUT.contains(part.getName())) {
        files.add(Arrays.asList(part.getName(), part.getSubmittedFileName(), part));
      }
    }
    // MockMvc's files are not among the parts.
    MultipartRequest parsed = WebUtils.getNativeRequest(request, MultipartRequest.class);
    if (parsed != null && files.isEmpty()) {
      for (List<MultipartFile> ofOneName : parsed.getMultiFileMap().values()) {
        ofOneName.forEach(
            file -> files.add(Arrays.asList(file.getName(), file.getOriginalFilename(), file)));
      }
    }
  }

  private static boolean hasType(HttpServletRequest request, String type) {
    return StringUtils.startsWithIgnoreCase(request.getContentType(), type);
  }
}
