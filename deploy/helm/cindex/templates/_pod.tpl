{{/* Short enough that a CronJob's name stays within 52 characters. */}}
{{- define "cindex.name" -}}
{{ ternary .Release.Name (printf "%s-cindex" .Release.Name) (contains "cindex" .Release.Name) | trunc 44 | trimSuffix "-" }}
{{- end }}

{{/* The rest take a dict of root and component. */}}
{{- define "cindex.selector" -}}
app.kubernetes.io/name: cindex
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
app.kubernetes.io/component: {{ .component }}
{{- end }}

{{- define "cindex.metadata" -}}
name: {{ include "cindex.name" .root }}-{{ .component }}
namespace: {{ .root.Release.Namespace | quote }}
labels:
  {{- include "cindex.selector" . | nindent 2 }}
  app.kubernetes.io/managed-by: {{ .root.Release.Service }}
  {{- with .labels }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}

{{/* A pod's template. Further keys: own (the component's values), args, restart, and metrics if it serves them. */}}
{{- define "cindex.pod" -}}
{{- $values := .root.Values }}
{{- if kindIs "float64" $values.image.tag }}
{{- fail "put image.tag in quotes: Helm would read 1.10 as 1.1" }}
{{- end }}
{{- /* The migration is a hook, which runs before the ConfigMap exists. */}}
{{- $configured := ne .component "migrate" -}}
metadata:
  labels:
    {{- include "cindex.selector" . | nindent 4 }}
    {{- if .metrics }}
    cindex/metrics: "true"
    {{- end }}
  annotations:
    checksum/config: {{ sha256sum $values.config | quote }}
    {{- with $values.podAnnotations }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  restartPolicy: {{ .restart | default "Always" }}
  automountServiceAccountToken: false
  # A Service's variables would otherwise start with CINDEX_.
  enableServiceLinks: false
  securityContext: {{ toJson $values.podSecurityContext }}
  imagePullSecrets: {{ toJson $values.image.pullSecrets }}
  nodeSelector: {{ toJson $values.nodeSelector }}
  tolerations: {{ toJson $values.tolerations }}
  affinity: {{ toJson $values.affinity }}
  volumes:
    - {name: tmp, emptyDir: {}}
    {{- if $configured }}
    - name: config
      configMap:
        name: {{ include "cindex.name" .root }}-config
    {{- end }}
    {{- range .own.volumes }}
    - {{ toJson . }}
    {{- end }}
  containers:
    - name: {{ .component }}
      image: "{{ required "set image.repository to an image that holds cindex and your migrations" $values.image.repository }}:{{ required "set image.tag" $values.image.tag }}"
      imagePullPolicy: {{ $values.image.pullPolicy }}
      args:
        {{- range concat .args (.own.args | default list) }}
        - {{ quote . }}
        {{- end }}
        {{- if $configured }}
        - --config=/etc/cindex/cindex.toml
        {{- end }}
        {{- if .metrics }}
        - --metrics=:9464
        {{- end }}
      env:
        {{- include "cindex.env" . | nindent 8 }}
      envFrom: {{ toJson (.own.envFrom | default list) }}
      volumeMounts:
        - {name: tmp, mountPath: /tmp}
        {{- if $configured }}
        - {name: config, mountPath: /etc/cindex, readOnly: true}
        {{- end }}
        {{- range .own.volumeMounts }}
        - {{ toJson . }}
        {{- end }}
      securityContext: {{ toJson $values.securityContext }}
      resources: {{ toJson .own.resources }}
      {{- if and (eq .component "serve") (semverCompare ">=1.30.0-0" .root.Capabilities.KubeVersion.Version) }}
      # A Service goes on sending requests to a pod for a moment after it is told to stop.
      lifecycle:
        preStop:
          sleep: {seconds: 5}
      {{- end }}
      {{- if .metrics }}
      ports:
        - {name: metrics, containerPort: 9464}
        {{- if eq .component "serve" }}
        - {name: api, containerPort: 8080}
        {{- end }}
      readinessProbe:
        httpGet: {path: /v1/health, port: metrics}
        timeoutSeconds: 6
      # Not /v1/health: a restart does not bring a database back.
      livenessProbe:
        tcpSocket: {port: metrics}
        failureThreshold: 6
      {{- end }}
{{- end }}

{{- define "cindex.env" -}}
{{- $values := .root.Values }}
{{- $secret := required "set database.secret to the name of a Secret that holds the database's URL" $values.database.secret -}}
- name: CINDEX_PQS_URL
  valueFrom:
    secretKeyRef: {name: {{ quote $secret }}, key: {{ quote $values.database.urlKey }}}
{{- if and $values.database.replicaUrlKey (eq .component "serve") }}
- name: CINDEX_REPLICA_URL
  valueFrom:
    secretKeyRef: {name: {{ quote $secret }}, key: {{ quote $values.database.replicaUrlKey }}}
{{- end }}
- name: CINDEX_LOG_FORMAT
  value: {{ quote $values.logFormat }}
{{- range $name, $value := $values.params }}
{{- if not (kindIs "string" $value) }}
{{- fail (printf "put params.%s in quotes: Helm would round a number" $name) }}
{{- end }}
- name: CINDEX_PARAM_{{ $name }}
  value: {{ quote $value }}
{{- end }}
{{- end }}

{{/* A Deployment of one pod, which stops before its successor starts. */}}
{{- define "cindex.single" -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "cindex.metadata" . | nindent 2 }}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels:
      {{- include "cindex.selector" . | nindent 6 }}
  template:
    {{- include "cindex.pod" . | nindent 4 }}
{{- end }}
