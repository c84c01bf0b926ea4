package dev.idempotent.spring.internal.http;

import dev.idempotent.internal.guard.ErrorCode;
import dev.idempotent.internal.guard.Wording;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the header: an RFC 8941 string as in the IETF draft, or bare text as Stripe sends it. */
public record KeyHeader(String name) {

  /** The response header that marks a replay, with the value {@code true}. */
  public static final String REPLAYED = "Idempotent-Replayed";

  /** The most characters in a key. */
  public static final int MAX_LENGTH = 255;

  private static final String CHARACTERS = "(?:[ -~&&[^\"\\\\]]|\\\\[\"\\\\])*+";
  // Parameters mean nothing to the draft, so they are passed over.
  private static final String PARAMETER =
      "; *+[a-z*][a-z0-9_.*-]*+(?:=(?:\"" + CHARACTERS + "\"|[!-~&&[^\";,]]++))?+";
  private static final Pattern QUOTED =
      Pattern.compile("\"(" + CHARACTERS + ")\"(?:" + PARAMETER + ")*+");
  private static final Pattern ESCAPE = Pattern.compile("\\\\(.)");

  /** Returns the one key that the header's lines name, or throws the error for the caller. */
  String parse(List<String> lines, Wording wording) {
    List<String> keys = lines.stream().map(line -> key(line.strip(), wording)).distinct().toList();
    if (keys.size() > 1) {
      throw wording.errorAbout(ErrorCode.KEY_INVALID, name + " was sent with several values");
    }
    if (keys.isEmpty() || keys.get(0).isBlank()) {
      throw wording.errorAbout(ErrorCode.KEY_MISSING, "send a key in the " + name + " header");
    }
    return keys.get(0);
  }

  private String key(String line, Wording wording) {
    String key = line;
    if (line.startsWith("\"")) {
      Matcher quoted = QUOTED.matcher(line);
      if (!quoted.matches()) {
        throw wording.errorAbout(
            ErrorCode.KEY_INVALID, name + " starts with a quote but is no RFC 8941 string");
      }
      key = ESCAPE.matcher(quoted.group(1)).replaceAll("$1");
    }
    if (key.length() > MAX_LENGTH) {
      throw wording.errorAbout(
          ErrorCode.KEY_INVALID, name + " has more than " + MAX_LENGTH + " characters");
    }
    return key;
  }
}
