{{- $metrics := dict "root" . "component" "metrics" }}
# This port needs no token, so it stays off the API's Service, which may be public.
apiVersion: v1
kind: Service
metadata:
  {{- include "cindex.metadata" $metrics | nindent 2 }}
spec:
  clusterIP: None
  # A pod that has lost its database is not ready, and must still be able to say so.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/instance: {{ quote .Release.Name }}
    cindex/metrics: "true"
  ports:
    - {name: metrics, port: 9464, targetPort: metrics}
{{- if .Values.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "cindex.metadata" (merge (dict "labels" .Values.serviceMonitor.labels) $metrics) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "cindex.selector" $metrics | nindent 6 }}
  endpoints:
    - port: metrics
      path: /v1/metrics
      interval: {{ .Values.serviceMonitor.interval }}
{{- end }}
