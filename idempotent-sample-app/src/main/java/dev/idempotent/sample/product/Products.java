package dev.idempotent.sample.product;

import dev.idempotent.sample.BusinessException;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Modifying;
import org.springframework.data.jpa.repository.Query;
import org.springframework.http.HttpStatus;

public interface Products extends JpaRepository<Product, Long> {
  default Product require(long id) {
    return findById(id)
        .orElseThrow(() -> new BusinessException(HttpStatus.NOT_FOUND, "no_such_product"));
  }

  /** Checks and takes in one statement, so that buyers need not retry. Returns 0 if too few. */
  @Modifying
  @Query(
      """
      update Product set stock = stock - :quantity, version = version + 1
      where id = :id and stock >= :quantity""")
  int takeStock(long id, int quantity);
}
