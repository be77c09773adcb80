{{- $serve := .Values.serve }}
{{- $hasAuth := regexMatch `(?m)^[\s\x{FEFF}]*(\[\s*auth\s*[\].]|auth\s*[.=])` .Values.config }}
{{- if eq $hasAuth $serve.noAuth }}
{{- fail "either put [auth] in config or set serve.noAuth=true, and not both" }}
{{- end }}
{{- $args := list "serve" "--listen=:8080" }}
{{- if $serve.noAuth }}
{{- $args = append $args "--no-auth" }}
{{- end }}
{{- $pod := dict "root" . "component" "serve" "own" $serve "args" $args "metrics" true }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "cindex.metadata" $pod | nindent 2 }}
spec:
  replicas: {{ int $serve.replicas }}
  selector:
    matchLabels:
      {{- include "cindex.selector" $pod | nindent 6 }}
  template:
    {{- include "cindex.pod" $pod | nindent 4 }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "cindex.metadata" $pod | nindent 2 }}
spec:
  type: {{ $serve.service.type }}
  selector:
    {{- include "cindex.selector" $pod | nindent 4 }}
  ports:
    - {name: api, port: {{ int $serve.service.port }}, targetPort: api}
{{- if gt (int $serve.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "cindex.metadata" $pod | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "cindex.selector" $pod | nindent 6 }}
{{- end }}
