groups:
  - name: idempotent
    rules:
      - alert: IdempotentOutcomeUnknown
        expr: sum by (job, operation) (increase(idempotent_calls_total{outcome=~"abandoned|outcome_unknown"}[10m])) > 0
        labels:
          severity: page
        annotations:
          summary: "{{ $labels.operation }}: check whether the work was done, then free the key. The log names it."

      - alert: IdempotentClaimLost
        expr: sum by (job, operation) (increase(idempotent_claims_lost_total[10m])) > 0
        labels:
          severity: page
        annotations:
          summary: "{{ $labels.operation }}: a key vanished during its call, which may have run twice. The log names it."

      - alert: IdempotentRunningUnguarded
        expr: sum by (job, operation) (increase(idempotent_calls_total{outcome="unguarded"}[5m])) > 0
        labels:
          severity: page
        annotations:
          summary: "{{ $labels.operation }} runs without its guard, since the store is down."

      - alert: IdempotentStoreFailing
        expr: >
          sum by (job) (rate(idempotent_store_failures_total[5m]))
          / sum by (job) (rate(idempotent_store_latency_seconds_count[5m])) > 0.01
        for: 2m
        labels:
          severity: page
        annotations:
          summary: More than 1% of the commands to the store fail.

      - alert: IdempotentStoreUnavailable
        expr: min by (job) (avg_over_time(idempotent_store_available[3m])) < 0.5
        labels:
          severity: page
        annotations:
          summary: An instance finds the store down or overloaded most of the time.

      - alert: IdempotentStoreSlow
        expr: >
          sum by (job) (rate(idempotent_store_latency_seconds_sum{command="claim"}[5m]))
          / sum by (job) (rate(idempotent_store_latency_seconds_count{command="claim"}[5m])) > 0.05
        for: 10m
        labels:
          severity: ticket
        annotations:
          summary: A claim takes more than 50 ms on average.

      - alert: IdempotentKeysReused
        expr: sum by (job, operation) (increase(idempotent_calls_total{outcome="key_reused"}[15m])) > 10
        labels:
          severity: ticket
        annotations:
          summary: "{{ $labels.operation }}: a client sends different requests under one key."

      - alert: IdempotentOperationUnfinished
        expr: max by (job, operation) (idempotent_operations_unfinished_age_seconds) > 1800
        labels:
          severity: page
        annotations:
          summary: "{{ $labels.operation }}: a call has been unfinished for half an hour. The endpoint lists it."

      - alert: IdempotentOperationsPilingUp
        expr: max by (job, operation) (idempotent_operations_unfinished) > 1000
        for: 10m
        labels:
          severity: ticket
        annotations:
          summary: "{{ $labels.operation }}: many calls are unfinished. Look at the service that it calls."
