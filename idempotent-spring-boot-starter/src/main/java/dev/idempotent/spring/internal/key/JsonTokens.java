package dev.idempotent.spring.internal.key;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import java.io.Closeable;
import java.io.IOException;
import java.math.BigDecimal;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadFeature;

/** The parser of either Jackson. Each has a class of its own, which is loaded only if it is used. */
interface JsonTokens extends Closeable {

  /** Returns a {@code JsonTokenId}. Those are constants, and the same in both. */
  int next() throws IOException;

  String text() throws IOException;

  BigDecimal decimal() throws IOException;

  record Jackson3(tools.jackson.core.JsonParser parser) implements JsonTokens {
    private static final tools.jackson.core.json.JsonFactory FACTORY =
        tools.jackson.core.json.JsonFactory.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .build();

    static JsonTokens of(byte[] json, int length) {
      return new Jackson3(FACTORY.createParser(ObjectReadContext.empty(), json, 0, length));
    }

    @Override
    public int next() {
      parser.nextToken();
      return parser.currentTokenId();
    }

    @Override
    public String text() {
      return parser.getString();
    }

    @Override
    public BigDecimal decimal() {
      return parser.getDecimalValue();
    }

    @Override
    public void close() {
      parser.close();
    }
  }

  record Jackson2(JsonParser parser) implements JsonTokens {
    private static final JsonFactory FACTORY =
        new JsonFactory().enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);

    static JsonTokens of(byte[] json, int length) throws IOException {
      return new Jackson2(FACTORY.createParser(json, 0, length));
    }

    @Override
    public int next() throws IOException {
      parser.nextToken();
      return parser.currentTokenId();
    }

    @Override
    public String text() throws IOException {
      return parser.getText();
    }

    @Override
    public BigDecimal decimal() throws IOException {
      return parser.getDecimalValue();
    }

    @Override
    public void close() throws IOException {
      parser.close();
    }
  }
}
