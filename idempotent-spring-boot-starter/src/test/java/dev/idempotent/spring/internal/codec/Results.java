package dev.idempotent.spring.internal.codec;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.annotation.JsonView;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import lombok.AllArgsConstructor;
import lombok.Data;
import lombok.EqualsAndHashCode;
import lombok.Getter;
import lombok.NoArgsConstructor;
import lombok.ToString;
import lombok.Value;

/** Results as applications write them. Each prints all of its state, which the tests compare. */
final class Results {

  private Results() {}

  record Box<T>(T content) {}

  record Line(String name, BigDecimal price) {}

  record Loose(Object content) {}

  record Price(
      @JsonSerialize(using = Mappers.Units2.class)
          @tools.jackson.databind.annotation.JsonSerialize(using = Mappers.Units3.class)
          Long cents) {}

  record Contact(
      @JsonSerialize(using = Mappers.Mask2.class)
          @tools.jackson.databind.annotation.JsonSerialize(using = Mappers.Mask3.class)
          String phone) {}

  record Phones(
      @JsonSerialize(contentUsing = Mappers.Mask2.class)
          @tools.jackson.databind.annotation.JsonSerialize(contentUsing = Mappers.Mask3.class)
          List<String> numbers) {}

  record Id(
      @JsonSerialize(using = ToStringSerializer.class)
          @tools.jackson.databind.annotation.JsonSerialize(
              using = tools.jackson.databind.ser.std.ToStringSerializer.class)
          Long id) {}

  record Stamped(
      @JsonFormat(pattern = "yyyy-MM-dd HH:mm") LocalDateTime local,
      @JsonFormat(pattern = "yyyy-MM-dd'T'HH:mm:ssXXX", timezone = "UTC") ZonedDateTime zoned) {}

  record Viewed(@JsonView(Line.class) String outer, @JsonView(Box.class) String inner) {}

  record Numbers(double wide, float narrow, Long whole, char letter, BigDecimal exact) {}

  record Times(
      Instant at, OffsetDateTime offset, ZonedDateTime zoned, Duration span, Date legacy) {}

  record Groups(Set<String> tags, Map<String, Line> lines, List<Line> list) {}

  sealed interface Outcome<T> {}

  record Paid<T>(T receipt) implements Outcome<T> {}

  record Declined<T>(String reason) implements Outcome<T> {}

  record Attempt(Outcome<Line> outcome) {}

  sealed interface Transfer {
    sealed interface Card extends Transfer {
      record Failed(String reason) implements Card {}
    }

    sealed interface Bank extends Transfer {
      record Failed(String reason) implements Bank {}
    }
  }

  record Settlement(Transfer transfer) {}

  interface Named {}

  record Name(String text) implements Named {}

  record Told(
      @com.fasterxml.jackson.databind.annotation.JsonDeserialize(as = Name.class)
          @tools.jackson.databind.annotation.JsonDeserialize(as = Name.class)
          Named thing) {}

  record Open(List<Named> things) {}

  @Getter
  @AllArgsConstructor
  @JsonFormat(shape = JsonFormat.Shape.OBJECT)
  enum Status {
    NEW(0),
    PAID(1);

    private final int code;
  }

  @AllArgsConstructor
  enum Tier {
    GOLD("member"),
    SILVER("member");

    @JsonValue final String label;
  }

  record Rounded(BigDecimal exact) {
    @JsonValue
    long whole() {
      return exact.longValue();
    }
  }

  /** The constructor changes what it is given, also when it is given its own result. */
  record Gross(long cents) {
    Gross {
      cents += cents / 5;
    }
  }

  @Data
  @NoArgsConstructor
  @AllArgsConstructor
  static class Names {
    private boolean isPaid;
    private Boolean isOpen;
    private int xValue;
    private String aName;
  }

  /** Has only getters, and a constructor that Jackson 2 cannot use. */
  @Value
  static class Fixed {
    boolean isPaid;
    int xValue;
    String aName;
  }

  /** As Kotlin compiles {@code var isPaid: Boolean} with a private setter. */
  @Getter
  @ToString
  @NoArgsConstructor
  @AllArgsConstructor
  static class Flag {
    private boolean isPaid;
  }

  @ToString
  @NoArgsConstructor
  @AllArgsConstructor
  static class Total {
    private long cents;

    public String getAmount() {
      return BigDecimal.valueOf(cents, 2).toString();
    }
  }

  @Data
  @NoArgsConstructor
  @AllArgsConstructor
  static class Card {
    private String number;

    public String getNumber() {
      return number.startsWith("4") ? "****" : number;
    }

    @Override
    public String toString() {
      return number;
    }
  }

  @Data
  @NoArgsConstructor
  @AllArgsConstructor
  static class Trimmed {
    private String text;

    public void setText(String text) {
      this.text = text == null ? null : text.replace("\t", "");
    }
  }

  @Data
  @NoArgsConstructor
  @AllArgsConstructor
  @JsonInclude(JsonInclude.Include.NON_EMPTY)
  static class Defaults {
    private String currency = "EUR";
    private Integer limit = 5;
  }

  @Data
  @NoArgsConstructor
  @AllArgsConstructor
  static class Result<T> {
    private int code;
    private T data;

    public boolean isSuccess() {
      return code == 0;
    }
  }

  @Data
  static class Animal {
    private String name = "Rex";
  }

  @Getter
  @ToString(callSuper = true)
  static class Dog extends Animal {
    private int tricks = 3;
  }

  @Data
  @JsonIgnoreProperties("secret_answer")
  static class User {
    private Long id;
    private Object balance;
    @JsonIgnore private String hash;
    @JsonIgnore private long pin;

    @JsonProperty(access = JsonProperty.Access.WRITE_ONLY)
    private String password;

    private String secretAnswer;

    @Getter(lombok.AccessLevel.NONE)
    private transient String session;

    @JsonIgnore
    public String getSecretAnswer() {
      return secretAnswer;
    }
  }

  record Sold(@JsonIgnore Line line) {
    public String getTitle() {
      return line == null ? null : line.name();
    }
  }

  record Graded(Status status, Tier tier) {}

  record Inner(Fixed fixed, Rounded rounded) {}

  abstract static class WithoutName {
    @JsonIgnore
    abstract String getName();
  }

  @ToString
  @NoArgsConstructor
  @AllArgsConstructor
  static class Token {
    private String secret;
  }

  /** Equal by id alone, as entities often are. */
  @Data
  @NoArgsConstructor
  @AllArgsConstructor
  @EqualsAndHashCode(of = "id")
  static class Row {
    private long id;
    private Object amount;
  }

  @Data
  static class Parent {
    @JsonIgnoreProperties("parent")
    private List<Child> children = new ArrayList<>();
  }

  @Data
  static class Child {
    @ToString.Exclude @EqualsAndHashCode.Exclude private Parent parent;
  }

  static class Paged extends ArrayList<String> {
    private static final long serialVersionUID = 1L;

    @Getter private int total = 40;
  }

  /** Equal by id alone, with getters that are not named after its fields. */
  @ToString
  @NoArgsConstructor
  @AllArgsConstructor
  @EqualsAndHashCode(of = "id")
  static class Invoice {
    public Long id;
    private Instant paidAt;
    private BigDecimal total = BigDecimal.ZERO;

    public boolean isPaid() {
      return paidAt != null;
    }

    public BigDecimal getAmount() {
      return total;
    }
  }

  @ToString(of = "code")
  static class Sku {
    public String code = "tea";
    private int hash;
    private String shown;

    public String getLabel() {
      shown = shown == null ? "#" + code : shown;
      return shown;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Sku sku && code.equals(sku.code);
    }

    @Override
    public int hashCode() {
      hash = hash == 0 ? code.hashCode() : hash;
      return hash;
    }
  }

  /** Its clock moves each time that it is read. */
  @ToString(of = "no")
  static class Ticket {
    static final AtomicLong CLOCK = new AtomicLong();

    public String no = "t1";
    public Object rate = 0.5;
    @JsonIgnore public long bonus;

    public long getSecondsLeft() {
      return 9000 + bonus - CLOCK.incrementAndGet();
    }

    public String getNow() {
      return Instant.ofEpochMilli(500 * CLOCK.incrementAndGet()).toString();
    }
  }

  /** RuoYi's envelope. */
  static class AjaxResult extends HashMap<String, Object> {
    private static final long serialVersionUID = 1L;

    static AjaxResult of(Object data) {
      AjaxResult result = new AjaxResult();
      result.put("code", 200);
      result.put("data", data);
      return result;
    }
  }
}
