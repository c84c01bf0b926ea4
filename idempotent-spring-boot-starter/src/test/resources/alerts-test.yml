# Run by promtool. In the job "well" nothing is wrong, and in "ill" everything is.
rule_files: [../../../../docs/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - { series: 'idempotent_calls_total{job="well",operation="pay",outcome="duplicate_request"}', values: 0+100x20 }
      - { series: 'idempotent_calls_total{job="well",operation="pay",outcome="abandoned"}', values: 1+0x20 }
      - { series: 'idempotent_claims_lost_total{job="well",operation="pay"}', values: 0+0x20 }
      - { series: 'idempotent_store_failures_total{job="well",command="claim"}', values: 0+1x20 }
      - { series: 'idempotent_store_latency_seconds_count{job="well",command="claim"}', values: 0+1000x20 }
      - { series: 'idempotent_store_latency_seconds_sum{job="well",command="claim"}', values: 0+1x20 }
      - { series: 'idempotent_store_available{job="well",instance="a"}', values: 1+0x18 0 1 }
      - { series: 'idempotent_store_available{job="ill",instance="a"}', values: 1+0x20 }
      - { series: 'idempotent_store_available{job="ill",instance="b"}', values: 1+0x17 0 0 0 }
      - { series: 'idempotent_calls_total{job="ill",operation="pay",outcome="abandoned"}', values: 0+0x17 1 1 1 }
      - { series: 'idempotent_calls_total{job="ill",operation="pay",outcome="unguarded"}', values: 0+0x17 1 1 1 }
      - { series: 'idempotent_calls_total{job="ill",operation="pay",outcome="key_reused"}', values: 0+1x20 }
      - { series: 'idempotent_claims_lost_total{job="ill",operation="pay"}', values: 0+0x17 1 1 1 }
      - { series: 'idempotent_store_failures_total{job="ill",command="claim"}', values: 0+20x20 }
      - { series: 'idempotent_store_latency_seconds_count{job="ill",command="claim"}', values: 0+1000x20 }
      - { series: 'idempotent_store_latency_seconds_sum{job="ill",command="claim"}', values: 0+60x20 }
    promql_expr_test:
      - expr: count by (job, alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{job="ill",alertname="IdempotentOutcomeUnknown"}', value: 1 }
          - { labels: '{job="ill",alertname="IdempotentClaimLost"}', value: 1 }
          - { labels: '{job="ill",alertname="IdempotentRunningUnguarded"}', value: 1 }
          - { labels: '{job="ill",alertname="IdempotentStoreFailing"}', value: 1 }
          - { labels: '{job="ill",alertname="IdempotentStoreUnavailable"}', value: 1 }
          - { labels: '{job="ill",alertname="IdempotentStoreSlow"}', value: 1 }
          - { labels: '{job="ill",alertname="IdempotentKeysReused"}', value: 1 }

  - name: an operation stays unfinished, and others pile up
    interval: 1m
    input_series:
      - series: idempotent_operations_unfinished_age_seconds{job="shop", operation="pay"}
        values: 0+60x40
      - series: idempotent_operations_unfinished{job="shop", operation="pay"}
        values: 0+100x40
    alert_rule_test:
      - { eval_time: 20m, alertname: IdempotentOperationUnfinished, exp_alerts: [] }
      - { eval_time: 15m, alertname: IdempotentOperationsPilingUp, exp_alerts: [] }
      - eval_time: 35m
        alertname: IdempotentOperationUnfinished
        exp_alerts:
          - exp_labels: { job: shop, operation: pay, severity: page }
            exp_annotations:
              summary: "pay: a call has been unfinished for half an hour. The endpoint lists it."
      - eval_time: 35m
        alertname: IdempotentOperationsPilingUp
        exp_alerts:
          - exp_labels: { job: shop, operation: pay, severity: ticket }
            exp_annotations:
              summary: "pay: many calls are unfinished. Look at the service that it calls."
