package dev.idempotent.sample.product;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import jakarta.persistence.Version;

@Entity
@Table(name = "products")
public class Product {
  @Id private long id;
  private String name = "";
  private long price;
  private int stock;

  // JPA adds "and version = ?" to each update, and fails if no row matches.
  @Version private long version;

  protected Product() {}

  /** A detached copy with a new stock, which saves only while the row has the given version. */
  Product withStock(int newStock, long seenVersion) {
    var copy = new Product();
    copy.id = id;
    copy.name = name;
    copy.price = price;
    copy.stock = newStock;
    copy.version = seenVersion;
    return copy;
  }

  public long getId() {
    return id;
  }

  public String getName() {
    return name;
  }

  public long getPrice() {
    return price;
  }

  public int getStock() {
    return stock;
  }

  public long getVersion() {
    return version;
  }
}
