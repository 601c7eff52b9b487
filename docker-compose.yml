# One server on SQLite:               docker compose up
# Three on PostgreSQL, behind nginx:  docker compose --profile replicas up nginx
# See docs/install.md for the variables.

x-token: &token
  TRODDEN_TOKEN: ${TRODDEN_TOKEN:?set TRODDEN_TOKEN to a long random secret}
  TRODDEN_READ_TOKEN: ${TRODDEN_READ_TOKEN:-}

x-ports: &ports
  - ${TRODDEN_PUBLISH:-127.0.0.1:8000}:8000

x-server: &server
  build: .
  restart: unless-stopped
  cap_drop: [ALL]

x-replica: &replica
  <<: *server
  profiles: [replicas]
  environment:
    <<: *token
    TRODDEN_DB: postgresql://trodden@postgres/trodden
    PGPASSWORD: ${POSTGRES_PASSWORD:-}
  depends_on:
    postgres: { condition: service_healthy }

services:
  trodden:
    <<: *server
    environment: *token
    ports: *ports
    volumes: ["maps:/data"]

  replica-1: *replica
  replica-2: *replica
  replica-3: *replica

  postgres:
    image: postgres:17
    profiles: [replicas]
    restart: unless-stopped
    environment:
      POSTGRES_USER: trodden
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-} # PostgreSQL refuses to start without one
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, trodden]
      interval: 2s
      retries: 30

  nginx:
    image: nginx:stable
    profiles: [replicas]
    restart: unless-stopped
    ports: *ports
    volumes: ["./deploy/nginx.conf:/etc/nginx/conf.d/default.conf:ro"]
    depends_on:
      replica-1: { condition: service_healthy }
      replica-2: { condition: service_healthy }
      replica-3: { condition: service_healthy }

volumes:
  maps:
  postgres:
