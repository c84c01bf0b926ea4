package dev.idempotent.sample.comment;

import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

@Service
public class Comments {
  private final JdbcClient jdbc;

  Comments(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  public Comment add(Comment comment) {
    jdbc.sql("insert into comments (user_id, product_id, text) values (:userId, :productId, :text)")
        .paramSource(comment)
        .update();
    return comment;
  }

  public List<Comment> on(long productId) {
    return jdbc.sql("select * from comments where product_id = ? order by id")
        .param(productId)
        .query(Comment.class)
        .list();
  }
}
