package dev.idempotent.spring.internal.jdbc;

import dev.idempotent.internal.guard.Hash;

/**
 * Names a row. Its id holds a hash of the key, so that keys compare exactly under any collation.
 * The store's row and the durable record of one key are two rows, since they commit apart.
 */
record Row(String id, String key) {

  static final String IN_STORE = "s:";
  static final String DURABLE = "d:";

  static Row inStore(String key) {
    return new Row(IN_STORE + Hash.of(key), key);
  }

  static Row operation(String key) {
    return new Row("o:" + Hash.of(key), key);
  }

  static Row durable(String key) {
    return new Row(DURABLE + Hash.of(key), key);
  }

  static Row result(String key) {
    return new Row("r:" + Hash.of(key), key);
  }
}
