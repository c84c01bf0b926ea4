package dev.idempotent.sample.product;

import dev.idempotent.sample.BusinessException;
import jakarta.validation.Valid;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

@RestController
class ProductController {
  private final Products products;

  ProductController(Products products) {
    this.products = products;
  }

  @GetMapping("/api/products/{id}")
  Product get(@PathVariable long id) {
    return products.require(id);
  }

  @PutMapping("/api/products/{id}/stock")
  Product editStock(@PathVariable long id, @Valid @RequestBody StockEdit edit) {
    try {
      return products.save(products.require(id).withStock(edit.stock(), edit.version()));
    } catch (OptimisticLockingFailureException e) {
      throw new BusinessException(HttpStatus.CONFLICT, "stale_version");
    }
  }
}
