# cindex beside a PQS of yours. docs/production.md lists the variables.
name: cindex

x-cindex: &cindex
  image: ${CINDEX_IMAGE:-cindex}
  # Never fetch a stranger's image of the same name.
  pull_policy: ${CINDEX_PULL_POLICY:-never}
  # `cindex init` makes cindex.toml readable by its owner alone.
  user: ${CINDEX_USER:-65532}
  read_only: true
  tmpfs: ["/tmp:mode=1777"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  extra_hosts: ["host.docker.internal:host-gateway"]
  # No `environment` here: even an unset variable would blank the file's value.
  env_file:
    - path: ${CINDEX_PROJECT:?set it to the absolute path of the folder that holds cindex.toml and migrations}/cindex.env
      required: false
  volumes:
    - ${CINDEX_PROJECT}:/project:ro

services:
  migrate:
    <<: *cindex
    command: [migrate]

  serve:
    <<: *cindex
    command: [serve, --refresh, "--listen=0.0.0.0:8080", "--metrics=0.0.0.0:9464", "--no-auth=${CINDEX_NO_AUTH:-false}"]
    restart: unless-stopped
    stop_grace_period: 20s
    ports:
      - 127.0.0.1:${CINDEX_PORT:-8080}:8080
    depends_on:
      migrate:
        condition: service_completed_successfully
