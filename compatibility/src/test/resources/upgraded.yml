# The settings of com.example.upgraded. The servers' addresses come as system properties.
server.port: 0
spring:
  main.banner-mode: "off"
  datasource.hikari.minimum-idle: 1
  data.redis.repositories.enabled: false
  kafka.consumer.auto-offset-reset: earliest
management.health.defaults.enabled: false
springdoc.api-docs.enabled: false
logging.level.root: warn
idempotent:
  store-timeout: 60s
  http.max-stored-response: 10KB
---
spring.config.activate.on-profile: jdbc
idempotent.store: jdbc
---
spring.config.activate.on-profile: webflux
spring.main.web-application-type: reactive
