package dev.idempotent.spring.manual;

import dev.idempotent.OnDuplicate;
import dev.idempotent.spring.web.Debounce;
import dev.idempotent.spring.web.NoRepeatSubmit;
import dev.idempotent.spring.web.SubmitToken;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseBody;

@Controller
class PostController {
  @PostMapping("/comments")
  @ResponseBody
  @NoRepeatSubmit(ttl = 60)
  void comment(@RequestParam String text) {}

  @PostMapping("/posts")
  @SubmitToken(onDuplicate = OnDuplicate.REPLAY)
  String publish(@RequestParam String text) {
    return "redirect:/published";
  }

  @PostMapping("/drafts")
  @ResponseBody
  @Debounce(key = "{caller, #id}")
  void saveDraft(@RequestParam long id, @RequestParam String text) {}
}
