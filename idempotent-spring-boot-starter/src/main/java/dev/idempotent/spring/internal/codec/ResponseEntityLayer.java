package dev.idempotent.spring.internal.codec;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.http.HttpHeaders;
import org.springframework.http.ResponseEntity;

/**
 * A {@code ResponseEntity}: {@code R}, the status and the number of header lines as ints, each
 * line's name and value by {@code writeUTF}, and the body. Cookies are credentials, so they stay
 * out of the store.
 */
record ResponseEntityLayer(ResultLayer body) {

  ResultLayer layer() {
    return new ResultLayer('R', this::write, this::read);
  }

  private void write(Object value, DataOutputStream out) throws IOException {
    ResponseEntity<?> entity = (ResponseEntity<?>) value;
    List<Map.Entry<String, String>> lines = new ArrayList<>();
    entity
        .getHeaders()
        .forEach(
            (name, values) -> {
              if (!name.equalsIgnoreCase(HttpHeaders.SET_COOKIE)
                  && !name.equalsIgnoreCase(HttpHeaders.SET_COOKIE2)) {
                values.stream()
                    .filter(text -> text != null)
                    .forEach(text -> lines.add(Map.entry(name, text)));
              }
            });
    out.writeInt(entity.getStatusCode().value());
    out.writeInt(lines.size());
    for (Map.Entry<String, String> line : lines) {
      out.writeUTF(line.getKey());
      out.writeUTF(line.getValue());
    }
    body.write(entity.getBody(), out);
  }

  private Object read(DataInputStream in) throws IOException {
    ResponseEntity.BodyBuilder entity = ResponseEntity.status(in.readInt());
    for (int lines = in.readInt(); lines > 0; lines--) {
      entity.header(in.readUTF(), in.readUTF());
    }
    return entity.body(body.read(in));
  }
}
