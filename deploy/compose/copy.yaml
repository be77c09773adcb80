# Add this to compose.yaml for a PQS that cindex may only read. The indexes live in a database of their own, which `copy` fills.
# Start it once for each project, each with its own --project-name and CINDEX_PORT.
x-database: &database
  # The database is published nowhere.
  CINDEX_PQS_URL: postgres://cindex@postgres:5432/indexes
  PGPASSWORD: ${CINDEX_DATABASE_PASSWORD:?choose a password for the database of the indexes}

services:
  postgres:
    image: ${POSTGRES_IMAGE:-postgres:17}
    restart: unless-stopped
    environment:
      POSTGRES_USER: cindex
      POSTGRES_PASSWORD: ${CINDEX_DATABASE_PASSWORD}
      POSTGRES_DB: indexes
      PGDATA: /data/cluster
    volumes:
      - indexes:/data
    healthcheck:
      # Over TCP, because the server that initialises the database listens only on a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=cindex, --dbname=indexes]
      interval: 2s
      retries: 30

  migrate:
    environment: *database
    depends_on:
      postgres:
        condition: service_healthy

  copy:
    extends: {file: compose.yaml, service: migrate}
    command: [ingest, pqs, --follow]
    restart: unless-stopped
    environment: *database
    depends_on:
      migrate:
        condition: service_completed_successfully

  serve:
    environment: *database

volumes:
  indexes:
