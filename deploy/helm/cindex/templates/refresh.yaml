{{- $pod := dict "root" . "component" "refresh" "own" .Values.refresh }}
{{- if eq .Values.refresh.kind "Deployment" }}
{{ include "cindex.single" (merge (dict "args" (list "refresh" "--follow") "metrics" true) $pod) }}
{{- else if eq .Values.refresh.kind "CronJob" }}
apiVersion: batch/v1
kind: CronJob
metadata:
  {{- include "cindex.metadata" $pod | nindent 2 }}
spec:
  schedule: {{ quote .Values.refresh.schedule }}
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 300
  jobTemplate:
    spec:
      # The next run is the retry.
      backoffLimit: 0
      template:
        {{- include "cindex.pod" (merge (dict "args" (list "refresh") "restart" "Never") $pod) | nindent 8 }}
{{- else }}
{{- fail "refresh.kind must be Deployment or CronJob" }}
{{- end }}
