package dev.idempotent.sample.draft;

import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

@Service
public class Drafts {
  private final JdbcClient jdbc;

  Drafts(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  public Draft save(Draft draft) {
    jdbc.sql("insert into drafts (user_id, text) values (:userId, :text)")
        .paramSource(draft)
        .update();
    return draft;
  }

  public List<Draft> revisionsOf(String userId) {
    return jdbc.sql("select * from drafts where user_id = ? order by id")
        .param(userId)
        .query(Draft.class)
        .list();
  }
}
