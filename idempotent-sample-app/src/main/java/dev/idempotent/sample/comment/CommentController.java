package dev.idempotent.sample.comment;

import dev.idempotent.spring.web.NoRepeatSubmit;
import jakarta.validation.Valid;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
class CommentController {
  private final Comments comments;

  CommentController(Comments comments) {
    this.comments = comments;
  }

  @PostMapping("/api/comments")
  @ResponseStatus(HttpStatus.CREATED)
  @NoRepeatSubmit(ttl = 5)
  Comment post(@Valid @RequestBody Comment comment) {
    return comments.add(comment);
  }

  @GetMapping("/api/comments")
  List<Comment> list(@RequestParam long productId) {
    return comments.on(productId);
  }
}
