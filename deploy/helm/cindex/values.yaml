image:
  # Required: an image of cindex that also holds your migrations. See deploy/project.Dockerfile.
  repository: ""
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

database:
  # Required: a Secret of yours. The chart makes none, so no password is kept in a release.
  secret: ""
  urlKey: url
  # The key of a streaming replica's URL, for the servers to read from.
  replicaUrlKey: ""

# The text of cindex.toml, as from --set-file config=cindex.toml. It goes in a ConfigMap, so leave passwords out.
config: ""

# The values of the filters' parameters, by name.
params: {}

logFormat: json

migrate:
  enabled: true
  path: /project/migrations
  activeDeadlineSeconds: 900
  resources: &resources
    requests: {cpu: 50m, memory: 128Mi}

# migrate, refresh, serve and each ingester also take envFrom, volumes and volumeMounts,
# so that a secret or a certificate reaches only the pods that need it.
refresh:
  # Deployment follows PQS. CronJob catches up on a schedule.
  kind: Deployment
  schedule: "* * * * *"
  # Further arguments, such as --workers=4.
  args: []
  resources: *resources

serve:
  replicas: 2
  # With no [auth] in config, this must be true. Anyone who can reach a pod then reads every index.
  noAuth: false
  service:
    type: ClusterIP
    port: 8080
  resources: *resources

ingest:
  # Reads [sources.ledger] into a database that has no PQS.
  ledger:
    enabled: false
    resources: *resources
  # Reads [sources.scan].
  scan:
    enabled: false
    # Further arguments, such as --snapshot.
    args: []
    resources: *resources

serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile: {type: RuntimeDefault}

securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}

podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
