database: {replicaUrlKey: replica}
params: {MY_PARTY: "alice::1220"}
config: |
  [auth]
  issuer = "https://id.example.com/realms/main"
  audience = "ledger"
  [sources.ledger]
  url = "https://participant.example.com"
  [sources.scan]
  urls = ["https://scan.example.com/api/scan"]
  page_size = 100
refresh: {kind: CronJob, args: [--workers=4]}
serve:
  envFrom: [{secretRef: {name: webhooks}}]
  volumes: [{name: ca, secret: {secretName: ca}}]
  volumeMounts: [{name: ca, mountPath: /etc/ca}]
ingest:
  ledger: {enabled: true}
  scan: {enabled: true, args: [--snapshot]}
serviceMonitor: {enabled: true, labels: {release: monitoring}}
