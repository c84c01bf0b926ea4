package com.example.upgraded;

import dev.idempotent.Idempotent;
import dev.idempotent.spring.CallerResolver;
import dev.idempotent.spring.KeyScope;
import javax.sql.DataSource;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Profile;
import org.springframework.core.env.Environment;

/**
 * An application that was written for the release. The release gates compile it against the
 * release's jars and run it on those and on today's, so it may use nothing newer.
 */
@SpringBootApplication(proxyBeanMethods = false)
public class UpgradedApplication {
  /** Starts once for each profile that is named. One JVM for all of them saves time. */
  public static void main(String[] profiles) {
    System.out.println("core: " + origin(Idempotent.class));
    System.out.println("starter: " + origin(KeyScope.class));
    for (String profile : profiles) {
      Environment started =
          new SpringApplicationBuilder(UpgradedApplication.class)
              .profiles(profile)
              .run()
              .getEnvironment();
      System.out.println("port of " + profile + ": " + started.getProperty("local.server.port"));
    }
  }

  @Bean
  @Profile("resolver")
  CallerResolver clerk() {
    return context -> context.header("X-Clerk");
  }

  @Bean
  @Profile("tenants")
  KeyScope tenant() {
    return context -> context.header("X-Tenant");
  }

  @Bean(defaultCandidate = false)
  @Profile("jdbc")
  DataSource idempotentDataSource(Environment settings) {
    return DataSourceBuilder.create()
        .url(settings.getProperty("keys.url"))
        .username(settings.getProperty("spring.datasource.username"))
        .password(settings.getProperty("spring.datasource.password"))
        .build();
  }

  private static Object origin(Class<?> type) {
    return type.getProtectionDomain().getCodeSource().getLocation();
  }
}
