# Redis and RabbitMQ for the sample shop, on loopback. See docs/sample.md.
services:
  redis:
    image: redis:8
    ports: ["127.0.0.1:6379:6379"]
  rabbitmq:
    image: rabbitmq:3
    ports: ["127.0.0.1:5672:5672"]
