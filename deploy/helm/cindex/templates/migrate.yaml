{{- if .Values.migrate.enabled }}
{{- $pod := dict "root" . "component" "migrate" "own" .Values.migrate "args" (list "migrate" .Values.migrate.path) "restart" "Never" }}
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "cindex.metadata" $pod | nindent 2 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  backoffLimit: 2
  activeDeadlineSeconds: {{ int .Values.migrate.activeDeadlineSeconds }}
  template:
    {{- include "cindex.pod" $pod | nindent 4 }}
{{- end }}
