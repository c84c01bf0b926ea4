package dev.idempotent.internal.guard;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** Stores and other services keep these keys, so their form never changes. */
class KeyFormatTest {

  private static final String LONG = "x".repeat(201);

  @Test
  void aWholeKeyIsPrefixTenantNameAndKey() {
    assertThat(Keys.whole("idem:", null, "pay", "a:1")).isEqualTo("idem:pay:a:1");
    assertThat(Keys.whole("idem:", "eu:acme", "pay", "1")).isEqualTo("idem:eu%3Aacme:pay:1");
    assertThat(Keys.whole("idem:", null, null, "1")).isEqualTo("idem:1");
  }

  @Test
  void aKeyThatIsWrittenWithItsNameIsTheSameKeyEvenIfItIsHashed() {
    assertThat(Keys.whole("idem:", null, null, "pay:" + LONG))
        .isEqualTo(Keys.whole("idem:", null, "pay", LONG))
        .isEqualTo("idem:pay:#" + Hash.of(LONG));
  }

  @Test
  void aKeyForAnotherServiceIsAVersion8UuidOfTheWholeKeyAndTheLabel() {
    assertThat(Keys.derived("idem:pay:order-1", "charge"))
        .isEqualTo("42565b79-9f9a-811c-83c3-8359900029b1");
    assertThat(Keys.derived("idem:pay:😀", "refund"))
        .isEqualTo("ba9dba06-b81d-8c8f-bc90-db0ccfa7eafa");
    assertThat(Keys.derived("a", "bc")).isNotEqualTo(Keys.derived("ab", "c"));
  }
}
