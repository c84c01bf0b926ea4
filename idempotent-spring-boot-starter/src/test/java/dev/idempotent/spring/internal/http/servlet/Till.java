package dev.idempotent.spring.internal.http.servlet;

import dev.idempotent.servers.Tier;
import dev.idempotent.spring.internal.redis.RedisIdempotencyStore;
import dev.idempotent.spring.testing.Gate;
import dev.idempotent.spring.testing.TestApp;
import dev.idempotent.store.Change;
import dev.idempotent.store.Entry;
import dev.idempotent.store.IdempotencyStore;
import dev.idempotent.store.InMemoryIdempotencyStore;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletResponse;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.AbstractHttpConfigurer;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.crypto.password.NoOpPasswordEncoder;
import org.springframework.security.crypto.password.PasswordEncoder;
import org.springframework.security.web.SecurityFilterChain;

/** The application that these tests share: Tomcat, Spring Security and the shared store. */
@EnableMethodSecurity
class Till {

  static final int MAX_STORED = 64 * 1024;

  /** The outcome of a key that ends in this reaches the store late. */
  static final String SLOW = "-slow";

  static final Set<String> DISMISSED = ConcurrentHashMap.newKeySet();
  static final Set<String> CLAIMED = ConcurrentHashMap.newKeySet();
  static final Map<String, Gate> GATES = new ConcurrentHashMap<>();
  static final Map<String, Integer> RUNS = new ConcurrentHashMap<>();
  static final Map<String, String> FIRST_RESULTS = new ConcurrentHashMap<>();

  private static ConfigurableApplicationContext app;

  static synchronized ConfigurableApplicationContext app() {
    if (app == null) {
      app =
          TestApp.of(
                  Till.class,
                  Handlers.class,
                  AsyncHandlers.class,
                  Handover.class,
                  PaymentController.class)
              .withMvc()
              .with("Security", "ServletWebSecurity", "SecurityFilter")
              .properties(
                  "idempotent.http.max-stored-response=64KB",
                  "spring.mvc.async.request-timeout=60s")
              .start();
    }
    return app;
  }

  /** Counts a run, waits at the key's gate if it has one, and returns what no other run does. */
  static String work(String key) {
    RUNS.merge(key, 1, Integer::sum);
    Optional.ofNullable(GATES.remove(key)).ifPresent(Gate::pass);
    String result = UUID.randomUUID().toString();
    FIRST_RESULTS.putIfAbsent(key, result);
    return result;
  }

  @Bean
  SecurityFilterChain security(HttpSecurity http) {
    return http.csrf(AbstractHttpConfigurer::disable).httpBasic(Customizer.withDefaults()).build();
  }

  /** Any other encoder would take most of the tests' time. */
  @Bean
  @SuppressWarnings("deprecation")
  PasswordEncoder passwords() {
    return NoOpPasswordEncoder.getInstance();
  }

  @Bean
  UserDetailsService users() {
    return name ->
        User.withUsername(name)
            .password("secret")
            .roles(DISMISSED.contains(name) ? "NOBODY" : "CLERK")
            .build();
  }

  @Bean
  Filter requestIds() {
    return (request, response, chain) -> {
      ((HttpServletResponse) response).setHeader("X-Request-Id", UUID.randomUUID().toString());
      chain.doFilter(request, response);
    };
  }

  @Bean
  IdempotencyStore store(ObjectProvider<RedisConnectionFactory> connections) {
    IdempotencyStore real =
        Tier.isQuick()
            ? new InMemoryIdempotencyStore()
            : new RedisIdempotencyStore(connections.getObject(), Duration.ofSeconds(20));
    return new IdempotencyStore() {
      @Override
      public CompletableFuture<Optional<Entry>> claim(String key, long owner, Duration hold) {
        CLAIMED.add(key);
        return real.claim(key, owner, hold);
      }

      @Override
      public CompletableFuture<Boolean> update(Change change) {
        return new CompletableFuture<Change>()
            .completeOnTimeout(change, change.key().endsWith(SLOW) ? 200 : 0, TimeUnit.MILLISECONDS)
            .thenCompose(real::update);
      }

      @Override
      public CompletableFuture<Optional<Entry>> find(String key) {
        return real.find(key);
      }

      @Override
      public CompletableFuture<Boolean> remove(String key) {
        return real.remove(key);
      }
    };
  }
}
