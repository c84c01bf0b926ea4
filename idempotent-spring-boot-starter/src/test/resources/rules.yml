pets:
  path: /pets
idempotent:
  http:
    rules:
      - paths: /v1/optional/**, /v1/things/loose
        required: false
        ttl: 90
        lease: 1m
        wait-for: 2s
        keep-on: java.net.SocketTimeoutException
      - paths: /v1/charges/**
        name: charge
        replay-on: 402, 410
      - paths: /v1/**
        exclude:
          - /v1/search
          - /v1/things/free
      - paths: /v1/owners/*
        methods: delete
      - paths: /shop/v1/**
      - paths: /error, /actuator/**
        methods: GET, POST, DELETE
      - paths: /ledger
        name: book
        durable: true
        replay-on: [402]
  operations:
    switched-off: { enabled: false }
    charge: { ttl: 2h }
