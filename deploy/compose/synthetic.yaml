# Add this to compose.yaml to try your filters with no PQS: a database of its own,
# a synthetic ledger that keeps growing, and no authentication.
x-database: &database
  # The database is published nowhere, and holds only invented data.
  CINDEX_PQS_URL: postgres://cindex:cindex@postgres:5432/ledger

services:
  postgres:
    image: ${POSTGRES_IMAGE:-postgres:17}
    environment:
      POSTGRES_USER: cindex
      POSTGRES_PASSWORD: cindex
      POSTGRES_DB: ledger
    healthcheck:
      # Over TCP, because the server that initialises the database listens only on a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=cindex, --dbname=ledger]
      interval: 2s
      retries: 30

  history:
    extends: {file: compose.yaml, service: migrate}
    command: [ingest, synthetic, --transactions=1000, --span=24h]
    environment: *database
    depends_on:
      postgres:
        condition: service_healthy

  ledger:
    extends: {file: compose.yaml, service: migrate}
    command: [ingest, synthetic, --follow]
    restart: unless-stopped
    environment: *database
    depends_on:
      history:
        condition: service_completed_successfully

  migrate:
    environment: *database
    depends_on:
      history:
        condition: service_completed_successfully

  serve:
    command: [serve, --refresh, "--listen=0.0.0.0:8080", "--metrics=0.0.0.0:9464", --no-auth]
    environment: *database
