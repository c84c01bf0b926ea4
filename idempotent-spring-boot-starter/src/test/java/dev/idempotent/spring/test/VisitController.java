package dev.idempotent.spring.test;

import static dev.idempotent.OnDuplicate.REPLAY;

import dev.idempotent.spring.web.SubmitToken;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

@Controller
class VisitController {

  @GetMapping("/pages/{name}")
  String page(@PathVariable String name) {
    return name;
  }

  @SubmitToken(onDuplicate = REPLAY)
  @PostMapping("/visits")
  String book(@RequestParam String pet, RedirectAttributes redirect) {
    redirect.addAttribute("pet", pet).addFlashAttribute("message", "Your visit is booked");
    return "redirect:/visits/{pet}";
  }
}
