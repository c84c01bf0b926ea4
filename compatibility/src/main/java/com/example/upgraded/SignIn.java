package com.example.upgraded;

import static org.springframework.security.config.Customizer.withDefaults;

import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Profile;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.crypto.bcrypt.BCryptPasswordEncoder;
import org.springframework.security.crypto.password.PasswordEncoder;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.server.SecurityWebFilterChain;

/** Lets everybody in, and makes a principal of whoever sends a name and password. */
@Configuration(proxyBeanMethods = false)
class SignIn {
  @Bean
  @Profile("!webflux")
  SecurityFilterChain mvcSecurity(HttpSecurity http) {
    return http.csrf(csrf -> csrf.disable()).httpBasic(withDefaults()).build();
  }

  @Bean
  @Profile("webflux")
  SecurityWebFilterChain webFluxSecurity(ServerHttpSecurity http) {
    return http.csrf(csrf -> csrf.disable()).httpBasic(withDefaults()).build();
  }

  /** The cheapest strength, since each request signs in anew. */
  @Bean
  PasswordEncoder passwords() {
    return new BCryptPasswordEncoder(4);
  }
}
