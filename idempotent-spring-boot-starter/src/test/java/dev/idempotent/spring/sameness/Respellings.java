package dev.idempotent.spring.sameness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Makes up the content of requests, and writes it in any of the ways that mean the same. */
record Respellings(Format format, Random random) {

  private static final List<String> TEXTS =
      List.of("", "a", "A", "é", "a b", "a+b", "a&b=c", "%41", "\"", "1", "10", "01");

  enum Format {
    JSON,
    FORM,
    MULTIPART
  }

  Map<String, String> content() {
    Map<String, String> members = new TreeMap<>();
    random.ints(1 + random.nextInt(4), 0, 6).forEach(name -> members.put("m" + name, oneOf(TEXTS)));
    return members;
  }

  /** Changes one value, or adds a member. */
  Map<String, String> changed(Map<String, String> content) {
    Map<String, String> other = new TreeMap<>(content);
    while (other.equals(content)) {
      other.put("m" + random.nextInt(6), oneOf(TEXTS));
    }
    return other;
  }

  Sent spell(String path, Map<String, String> content) {
    List<Map.Entry<String, String>> members = new ArrayList<>(content.entrySet());
    Collections.shuffle(members, random);
    return switch (format) {
      case JSON -> {
        // WebFlux binds only UTF-8, and this handler binds nothing.
        Charset charset =
            !path.equals("/header")
                ? UTF_8
                : oneOf(List.of(UTF_8, StandardCharsets.ISO_8859_1, StandardCharsets.UTF_16BE));
        String text =
            members.stream()
                .map(member -> json(member.getKey()) + ":" + json(member.getValue()))
                .collect(Collectors.joining(",", "{", "}"));
        yield Sent.of(path, "application/json;charset=" + charset, text.getBytes(charset));
      }
      case FORM ->
          Sent.form(
              path,
              members.stream()
                  .map(
                      member ->
                          member.getKey()
                              + "="
                              + URLEncoder.encode(member.getValue(), UTF_8)
                                  .replace("+", oneOf(List.of("+", "%20")))
                                  .replace("a", oneOf(List.of("a", "%61"))))
                  .collect(Collectors.joining("&")));
      case MULTIPART -> {
        String boundary = "b" + random.nextLong();
        String parts =
            members.stream()
                .map(
                    member ->
                        "--%s\r\nContent-Disposition: form-data; name=\"%s\"\r\n\r\n%s\r\n"
                            .formatted(boundary, member.getKey(), member.getValue()))
                .collect(Collectors.joining());
        yield Sent.of(
            path,
            "multipart/form-data; boundary=" + boundary,
            (parts + "--" + boundary + "--\r\n").getBytes(UTF_8));
      }
    };
  }

  private String json(String text) {
    String value =
        text.matches("[1-9]\\d*")
            ? text + oneOf(List.of("", ".0", "e0"))
            : text.chars()
                .mapToObj(
                    c ->
                        c == '"' || random.nextBoolean()
                            ? "\\u%04x".formatted(c)
                            : Character.toString(c))
                .collect(Collectors.joining("", "\"", "\""));
    return oneOf(List.of("", " ", "\r\n\t")) + value;
  }

  private <T> T oneOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
