idempotent:
  key-prefix: "idem:shop:"
  ttl: 300s
  recovery.after: 3s # So that a visitor sees it happen. The default is 5m.

server:
  address: 127.0.0.1 # The shop has no login.

spring:
  application.name: shop
  main.banner-mode: "off"
  datasource.url: jdbc:h2:mem:${random.uuid};LOCK_TIMEOUT=10000
  data.redis.repositories.enabled: false
  jpa:
    open-in-view: false
    hibernate.ddl-auto: none
  jackson.deserialization.accept-float-as-int: false # A quantity of 1.5 is refused, not rounded.
  messages:
    basename: messages, demo/messages
    fallback-to-system-locale: false

logging.level:
  root: warn
  dev.idempotent: info
