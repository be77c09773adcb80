apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "cindex.metadata" (dict "root" . "component" "config") | nindent 2 }}
data:
  cindex.toml: {{ quote .Values.config }}
