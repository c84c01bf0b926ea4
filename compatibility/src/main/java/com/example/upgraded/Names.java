package com.example.upgraded;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.stream.Collectors;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Lists the application's beans and meters, one on each line. */
@RestController
record Names(ListableBeanFactory beans, MeterRegistry registry) {
  @GetMapping("/names/beans")
  String beanNames() {
    return String.join("\n", beans.getBeanDefinitionNames());
  }

  @GetMapping("/names/meters")
  String meters() {
    return registry.getMeters().stream()
        .map(Meter::getId)
        .map(id -> id.getName() + " " + id.getType() + " " + id.getTags())
        .collect(Collectors.joining("\n"));
  }
}
