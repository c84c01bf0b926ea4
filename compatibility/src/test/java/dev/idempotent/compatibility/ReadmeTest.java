package dev.idempotent.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class ReadmeTest {
  private static final String CONTROLLER =
      "src/main/java/com/example/outside/readme/OrderController.java";

  @Test
  void itsFirstStepsGive409InANewProject() throws Exception {
    OutsideProject project = new OutsideProject(Boot.NEWEST, Jdks.CURRENT, List.of("mvc"));
    project.copy("readme");
    project.write(
        "pom.xml",
        project.read("pom.xml").replaceFirst("<dependencies>", "$0" + firstBlock("xml")));
    project.write(CONTROLLER, "package com.example.outside.readme;\n" + firstBlock("java"));
    project.write("src/main/resources/application.yaml", firstBlock("yaml"));
    String order = "{\"userId\": \"u1\", \"orderId\": \"o1\"}";

    try (RunningApplication app =
        new RunningApplication(Jdks.CURRENT, project.build(), List.of())) {
      app.process.awaitLine("ready: ");

      assertThat(app.post("/orders", order).statusCode()).isEqualTo(200);
      assertThat(app.post("/orders", order).statusCode()).isEqualTo(409);
    }
  }

  static String firstBlock(String language) throws IOException {
    String readme = Files.readString(FreshClone.installed().resolve("README.md"));
    Matcher block = Pattern.compile("(?s)```" + language + "\n(.*?)```").matcher(readme);
    assertThat(block.find()).as("the README has a block of " + language).isTrue();
    return block.group(1);
  }
}
