package dev.idempotent.spring.internal.key;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import java.io.Closeable;
import java.io.IOException;
import java.math.BigDecimal;
import tools.jackson.core.ObjectReadContext;

/**
 * The parser of either Jackson. Each has a class of its own, which is loaded only if it is used.
 */
interface JsonTokens extends Closeable {

  /** Returns a {@code JsonTokenId}. Those are constants, and the same in both. */
  int next() throws IOException;

  String text() throws IOException;

  Number whole() throws IOException;

  BigDecimal decimal() throws IOException;

  record Jackson3(tools.jackson.core.JsonParser parser) implements JsonTokens {
    private static final tools.jackson.core.json.JsonFactory FACTORY =
        new tools.jackson.core.json.JsonFactory();

    static JsonTokens of(byte[] json) {
      return new Jackson3(FACTORY.createParser(ObjectReadContext.empty(), json));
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
    public Number whole() {
      return parser.getNumberValue();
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
    private static final JsonFactory FACTORY = new JsonFactory();

    static JsonTokens of(byte[] json) throws IOException {
      return new Jackson2(FACTORY.createParser(json));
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
    public Number whole() throws IOException {
      return parser.getNumberValue();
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
