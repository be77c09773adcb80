# A cn-quickstart module that indexes the app provider's PQS. docs/production.md says how to add it.
x-cindex: &cindex
  image: ${CINDEX_IMAGE}
  pull_policy: ${CINDEX_PULL_POLICY}
  profiles: [cindex]
  read_only: true
  tmpfs: ["/tmp:mode=1777"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment:
    PGHOST: postgres
    PGDATABASE: pqs-app-provider
    PGUSER: ${DB_USER}
    PGPASSWORD: ${DB_PASSWORD}
  env_file:
    - ${MODULES_DIR}/cindex/env/cindex.env
  volumes:
    - ${MODULES_DIR}/cindex/project:/project:ro

services:
  # By default PQS stores no exercises, and filters on them would match nothing.
  pqs-app-provider:
    environment:
      SCRIBE_PIPELINE_DATASOURCE: TransactionTreeStream

  cindex-migrate:
    <<: *cindex
    command: [migrate]
    depends_on:
      postgres:
        condition: service_healthy
      pqs-app-provider:
        condition: service_started

  cindex:
    <<: *cindex
    command: [serve, --refresh, "--config=${AUTH_MODE}.toml", "--listen=0.0.0.0:8080", "--metrics=0.0.0.0:9464"]
    # It may start before PQS has made its schema.
    restart: unless-stopped
    stop_grace_period: 20s
    ports:
      - 127.0.0.1:${CINDEX_PORT}:8080
    depends_on:
      cindex-migrate:
        condition: service_completed_successfully
