package dev.idempotent.sample.draft;

import dev.idempotent.spring.web.Debounce;
import jakarta.validation.Valid;
import java.util.List;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
class DraftController {
  private final Drafts drafts;

  DraftController(Drafts drafts) {
    this.drafts = drafts;
  }

  @PostMapping("/api/drafts")
  @Debounce(key = "#draft.userId", window = "1s")
  Draft save(@Valid @RequestBody Draft draft) {
    return drafts.save(draft);
  }

  @GetMapping("/api/drafts")
  List<Draft> revisions(@RequestParam String userId) {
    return drafts.revisionsOf(userId);
  }
}
