# Every process reports on every index, so the rules take the maximum: one alert however many servers there are.
groups:
  - name: cindex
    rules:
      - alert: CindexDown
        expr: up{job=~".*cindex.*"} == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Prometheus cannot scrape {{ $labels.instance }}."

      - alert: CindexAbsent
        expr: absent(up{job=~".*cindex.*"})
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "Prometheus has no job with cindex in its name."

      - alert: CindexDatabaseDown
        expr: min by (namespace, job) (cindex_database_up) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "cindex cannot read its catalog. Run cindex doctor."

      - alert: CindexIndexStopped
        expr: max by (namespace, job, index, state) (cindex_index_state{state=~"halted|failed|needs_runtime|needs_parameters|gap|diverged"}) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Index {{ $labels.index }} is in state {{ $labels.state }}. Run cindex status."

      - alert: CindexIndexLagging
        expr: max by (namespace, job, index) (cindex_index_lag_seconds and ignoring (state) cindex_index_state{state="live"} == 1) > 120
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Index {{ $labels.index }} is over two minutes behind PQS. Check that a refresh runs."

      - alert: CindexBackfillStalled
        expr: max by (namespace, job, index) (changes(cindex_index_progress_ratio[15m]) and ignoring (state) cindex_index_state{state="backfilling"} == 1) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The backfill of {{ $labels.index }} does not advance. Check that a refresh runs."

      - alert: CindexNewVersionStopped
        expr: max by (namespace, job, index, state) (cindex_index_successor_state{state=~"blocked|halted|failed|needs_runtime|needs_parameters|gap"}) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The new version of {{ $labels.index }} is in state {{ $labels.state }}. Run cindex status."

      - alert: CindexRecordsRejected
        expr: max by (namespace, job, index) (delta(cindex_index_rejected_records[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Index {{ $labels.index }} has skipped records. Read its rejects."

      - alert: CindexFilterMatchesNothing
        expr: max by (namespace, job, index) (cindex_index_no_match) == 1
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "The filter of {{ $labels.index }} matches nothing. Compare it with cindex types."

      - alert: CindexServerErrors
        expr: sum by (namespace, job) (rate(cindex_http_requests_total{code=~"5.."}[5m])) / sum by (namespace, job) (rate(cindex_http_requests_total[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Over 5% of requests fail. Read the server's log."

      - alert: CindexWebhookDisabled
        expr: max by (namespace, job, subscription) (cindex_webhook_state{state="disabled"}) == 1
        labels: {severity: critical}
        annotations:
          summary: "Webhook {{ $labels.subscription }} is disabled. Run cindex deliveries status."

      - alert: CindexWebhookStuck
        expr: max by (namespace, job, subscription, state) (cindex_webhook_state{state=~"unserved|stalled"}) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Webhook {{ $labels.subscription }} is {{ $labels.state }}. Run cindex deliveries status."

      - alert: CindexWebhookLagging
        expr: max by (namespace, job, subscription) (cindex_webhook_lag_seconds and ignoring (state) cindex_webhook_state{state=~"enabled|failing|paused"} == 1) > 300
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A delivery to {{ $labels.subscription }} has waited over five minutes. Check its receiver."

      - alert: CindexDeadLetters
        expr: max by (namespace, job, subscription) (cindex_webhook_dead_letters) > 0
        labels: {severity: warning}
        annotations:
          summary: "Deliveries to {{ $labels.subscription }} ran out of attempts. Run cindex deliveries status."
