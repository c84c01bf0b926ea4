package dev.idempotent.spring.internal.codec;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.springframework.http.ResponseEntity;

/**
 * A {@code ResponseEntity}: {@code R}, the status and the number of header lines as ints, each
 * line's name and value by {@code writeUTF}, and the body.
 */
record ResponseEntityLayer(ResultLayer body) implements ResultLayer {

  @Override
  public void writeContent(Object value, DataOutputStream out) throws IOException {
    ResponseEntity<?> entity = (ResponseEntity<?>) value;
    Map<String, List<String>> headers = new LinkedHashMap<>();
    entity.getHeaders().forEach(headers::put);
    List<Map.Entry<String, String>> lines =
        StoredHeaders.among(headers).entrySet().stream()
            .flatMap(
                header ->
                    header.getValue().stream()
                        .filter(Objects::nonNull)
                        .map(text -> Map.entry(header.getKey(), text)))
            .toList();
    out.write('R');
    out.writeInt(entity.getStatusCode().value());
    out.writeInt(lines.size());
    for (Map.Entry<String, String> line : lines) {
      out.writeUTF(line.getKey());
      out.writeUTF(line.getValue());
    }
    body.write(entity.getBody(), out);
  }

  @Override
  public Object readContent(int tag, DataInputStream in) throws IOException {
    ResultLayer.expect('R', tag);
    ResponseEntity.BodyBuilder entity = ResponseEntity.status(in.readInt());
    for (int lines = in.readInt(); lines > 0; lines--) {
      entity.header(in.readUTF(), in.readUTF());
    }
    return entity.body(body.read(in));
  }
}
