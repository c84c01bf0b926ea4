package dev.idempotent.sample.demo;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.ResourceBundle;
import java.util.stream.Collectors;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;

@Controller
class DemoPage {
  private final List<Scenario> scenarios = Scenario.all();
  private final DemoStore store;

  DemoPage(DemoStore store) {
    this.store = store;
  }

  @GetMapping("/")
  String page(Model model, Locale locale) {
    model.addAttribute("scenarios", scenarios);
    model.addAttribute("store", store.kind());
    model.addAttribute("words", wordsForScripts(locale));
    return "demo";
  }

  private static Map<String, String> wordsForScripts(Locale locale) {
    var control =
        ResourceBundle.Control.getNoFallbackControl(ResourceBundle.Control.FORMAT_PROPERTIES);
    var words = ResourceBundle.getBundle("demo.messages", locale, control);
    return words.keySet().stream().collect(Collectors.toMap(key -> key, words::getString));
  }
}
