# For promtool test rules. Series are synthetic, a minute apart, and healthy ones stand beside those that must fire.
rule_files: [../../../../deploy/monitoring/alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="cindex", instance="a"}', values: 0x60}
      - {series: 'up{job="cindex", instance="b"}', values: 1x60}
    alert_rule_test:
      - {alertname: CindexDown, eval_time: 1m}
      - alertname: CindexDown
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: critical, job: cindex, instance: a}
            exp_annotations: {summary: "Prometheus cannot scrape a."}
  - interval: 1m
    input_series: []
    alert_rule_test:
      - {alertname: CindexAbsent, eval_time: 1m}
      - alertname: CindexAbsent
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "Prometheus has no job with cindex in its name."}
  - interval: 1m
    input_series:
      - {series: 'cindex_database_up{job="cindex", instance="a"}', values: 0x60}
      - {series: 'cindex_database_up{job="cindex", instance="b"}', values: 1x60}
    alert_rule_test:
      - {alertname: CindexDatabaseDown, eval_time: 1m}
      - alertname: CindexDatabaseDown
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: critical, job: cindex}
            exp_annotations: {summary: "cindex cannot read its catalog. Run cindex doctor."}
  - interval: 1m
    input_series:
      - {series: 'cindex_index_state{job="cindex", index="bad", state="gap", instance="a"}', values: 1x60}
      - {series: 'cindex_index_state{job="cindex", index="bad", state="gap", instance="b"}', values: 1x60}
      - {series: 'cindex_index_state{job="cindex", index="good", state="gap"}', values: 0x60}
      - {series: 'cindex_index_state{job="cindex", index="good", state="live"}', values: 1x60}
    alert_rule_test:
      - {alertname: CindexIndexStopped, eval_time: 1m}
      - alertname: CindexIndexStopped
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: critical, job: cindex, index: bad, state: gap}
            exp_annotations: {summary: "Index bad is in state gap. Run cindex status."}
  - interval: 1m
    input_series:
      - {series: 'cindex_index_lag_seconds{job="cindex", index="bad"}', values: 200x60}
      - {series: 'cindex_index_state{job="cindex", index="bad", state="live"}', values: 1x60}
      - {series: 'cindex_index_lag_seconds{job="cindex", index="good"}', values: 60x60}
      - {series: 'cindex_index_state{job="cindex", index="good", state="live"}', values: 1x60}
      - {series: 'cindex_index_lag_seconds{job="cindex", index="new"}', values: 9000x60}
      - {series: 'cindex_index_state{job="cindex", index="new", state="live"}', values: 0x60}
    alert_rule_test:
      - {alertname: CindexIndexLagging, eval_time: 1m}
      - alertname: CindexIndexLagging
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning, job: cindex, index: bad}
            exp_annotations: {summary: "Index bad is over two minutes behind PQS. Check that a refresh runs."}
  - interval: 1m
    input_series:
      - {series: 'cindex_index_progress_ratio{job="cindex", index="bad"}', values: 0.5x60}
      - {series: 'cindex_index_state{job="cindex", index="bad", state="backfilling"}', values: 1x60}
      - {series: 'cindex_index_progress_ratio{job="cindex", index="good"}', values: 0+0.01x60}
      - {series: 'cindex_index_state{job="cindex", index="good", state="backfilling"}', values: 1x60}
    alert_rule_test:
      - {alertname: CindexBackfillStalled, eval_time: 1m}
      - alertname: CindexBackfillStalled
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning, job: cindex, index: bad}
            exp_annotations: {summary: "The backfill of bad does not advance. Check that a refresh runs."}
  - interval: 1m
    input_series:
      - {series: 'cindex_index_successor_state{job="cindex", index="bad", state="blocked"}', values: 1x60}
      - {series: 'cindex_index_successor_state{job="cindex", index="good", state="backfilling"}', values: 1x60}
    alert_rule_test:
      - {alertname: CindexNewVersionStopped, eval_time: 1m}
      - alertname: CindexNewVersionStopped
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning, job: cindex, index: bad, state: blocked}
            exp_annotations: {summary: "The new version of bad is in state blocked. Run cindex status."}
  - interval: 1m
    input_series:
      - {series: 'cindex_index_rejected_records{job="cindex", index="bad"}', values: 0x55 1x5}
      - {series: 'cindex_index_rejected_records{job="cindex", index="good"}', values: 7x60}
    alert_rule_test:
      - alertname: CindexRecordsRejected
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning, job: cindex, index: bad}
            exp_annotations: {summary: "Index bad has skipped records. Read its rejects."}
  - interval: 1m
    input_series:
      - {series: 'cindex_index_no_match{job="cindex", index="bad"}', values: 1x60}
      - {series: 'cindex_index_no_match{job="cindex", index="good"}', values: 1x30 0x30}
    alert_rule_test:
      - {alertname: CindexFilterMatchesNothing, eval_time: 1m}
      - alertname: CindexFilterMatchesNothing
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: info, job: cindex, index: bad}
            exp_annotations: {summary: "The filter of bad matches nothing. Compare it with cindex types."}
  - interval: 1m
    input_series:
      - {series: 'cindex_http_requests_total{job="cindex", namespace="bad", code="503"}', values: 0+10x60}
      - {series: 'cindex_http_requests_total{job="cindex", namespace="bad", code="200"}', values: 0+90x60}
      - {series: 'cindex_http_requests_total{job="cindex", namespace="good", code="503"}', values: 0+1x60}
      - {series: 'cindex_http_requests_total{job="cindex", namespace="good", code="400"}', values: 0+99x60}
    alert_rule_test:
      - {alertname: CindexServerErrors, eval_time: 1m}
      - alertname: CindexServerErrors
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning, job: cindex, namespace: bad}
            exp_annotations: {summary: "Over 5% of requests fail. Read the server's log."}
  - interval: 1m
    input_series:
      - {series: 'cindex_webhook_state{job="cindex", subscription="bad", state="disabled"}', values: 1x60}
      - {series: 'cindex_webhook_state{job="cindex", subscription="good", state="paused"}', values: 1x60}
    alert_rule_test:
      - alertname: CindexWebhookDisabled
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: critical, job: cindex, subscription: bad}
            exp_annotations: {summary: "Webhook bad is disabled. Run cindex deliveries status."}
  - interval: 1m
    input_series:
      - {series: 'cindex_webhook_state{job="cindex", subscription="bad", state="unserved"}', values: 1x60}
      - {series: 'cindex_webhook_state{job="cindex", subscription="good", state="unserved"}', values: 0x60}
    alert_rule_test:
      - {alertname: CindexWebhookStuck, eval_time: 1m}
      - alertname: CindexWebhookStuck
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: critical, job: cindex, subscription: bad, state: unserved}
            exp_annotations: {summary: "Webhook bad is unserved. Run cindex deliveries status."}
  - interval: 1m
    input_series:
      - {series: 'cindex_webhook_lag_seconds{job="cindex", subscription="bad"}', values: 400x60}
      - {series: 'cindex_webhook_state{job="cindex", subscription="bad", state="enabled"}', values: 1x60}
      - {series: 'cindex_webhook_lag_seconds{job="cindex", subscription="good"}', values: 400x60}
      - {series: 'cindex_webhook_state{job="cindex", subscription="good", state="enabled"}', values: 0x60}
    alert_rule_test:
      - {alertname: CindexWebhookLagging, eval_time: 1m}
      - alertname: CindexWebhookLagging
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning, job: cindex, subscription: bad}
            exp_annotations: {summary: "A delivery to bad has waited over five minutes. Check its receiver."}
  - interval: 1m
    input_series:
      - {series: 'cindex_webhook_dead_letters{job="cindex", subscription="bad"}', values: 2x60}
      - {series: 'cindex_webhook_dead_letters{job="cindex", subscription="good"}', values: 0x60}
    alert_rule_test:
      - alertname: CindexDeadLetters
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning, job: cindex, subscription: bad}
            exp_annotations: {summary: "Deliveries to bad ran out of attempts. Run cindex deliveries status."}
