# Temporal on PostgreSQL, its Web UI, two workers and the server. See docs/guides/team.md.
# These containers have never been started. `docker-compose config` accepts the file, and the server's command and health
# check were run outside a container. The rest was compared with temporalio/samples-server and temporalio/temporal, in
# copies that were not tied to this release. The image tags were not looked up.
name: durable-plan

# It counts when the volume is first made. PostgreSQL's port is not published.
x-password: &password ${POSTGRES_PASSWORD:-temporal}
x-temporal: &temporal
  TEMPORAL_ADDRESS: temporal:7233
  TEMPORAL_NAMESPACE: ${DPLAN_NAMESPACE:-default}
x-project-environment: &project-environment
  <<: *temporal
  # Relative to DPLAN_PROJECT.
  DPLAN_CONFIG: ${DPLAN_PROJECT_CONFIG:-examples/checkout/dplan.config.yaml}
  # For a config with `server: {key_env: DPLAN_KEY}`. Without that, all share .dplan/server.key beside the config.
  DPLAN_KEY:
  # For a config whose storage is a bucket. Add the variables of your secrets beside them.
  AWS_ACCESS_KEY_ID:
  AWS_SECRET_ACCESS_KEY:
  AWS_SESSION_TOKEN:
x-project: &project
  build: .
  restart: unless-stopped
  init: true
  # They write to the mounted project, so they run as its owner.
  user: ${DPLAN_USER:-1000:1000}
  depends_on:
    namespace: { condition: service_completed_successfully }
  volumes:
    # The containers and the host share the workspace, and the store in .dplan/blobs beside the config.
    - ${DPLAN_PROJECT:-.}:/project
    # For git.push over SSH, mount a folder that DPLAN_USER owns, with a key that has no passphrase and a known_hosts.
    # Keep it outside the workspace, where file tools could read it.
    # - /path/to/deploy-ssh:/home/node/.ssh:ro
    # For HTTPS, mount a /home/node/.gitconfig that names a credential helper.

services:
  postgres:
    image: postgres:16
    restart: unless-stopped
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: *password
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: while it initialises, the image runs a passing server that listens on its socket only.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, temporal]
      interval: 2s
      retries: 60

  schema:
    image: temporalio/admin-tools:1.31.2
    depends_on:
      postgres: { condition: service_healthy }
    environment:
      SQL_PASSWORD: *password
    volumes:
      - ./docker:/setup:ro
    command: [sh, /setup/schema.sh]

  temporal:
    image: temporalio/server:1.31.2
    restart: unless-stopped
    depends_on:
      schema: { condition: service_completed_successfully }
    environment:
      DB: postgres12
      DB_PORT: '5432'
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: *password
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /setup/dynamic-config.yaml
    volumes:
      - ./docker:/setup:ro
    # Change the host's ports, here and below, if a local stack has them.
    ports:
      - 127.0.0.1:${DPLAN_PORT:-7233}:7233
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, '7233']
      interval: 2s
      retries: 60

  namespace:
    image: temporalio/admin-tools:1.31.2
    depends_on:
      temporal: { condition: service_healthy }
    environment: *temporal
    volumes:
      - ./docker:/setup:ro
    command: [sh, /setup/namespace.sh]

  ui:
    image: temporalio/ui:2.49.1
    restart: unless-stopped
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    ports:
      - 127.0.0.1:${DPLAN_UI_PORT:-8233}:8080

  worker:
    <<: *project
    deploy:
      replicas: ${DPLAN_WORKERS:-2}
    environment:
      <<: *project-environment
      # For plans that commit.
      GIT_AUTHOR_NAME:
      GIT_AUTHOR_EMAIL:
      GIT_COMMITTER_NAME:
      GIT_COMMITTER_EMAIL:
    # Calls in flight get 60 s to finish, and 5 s more once they are told to stop.
    stop_grace_period: 75s

  server:
    <<: *project
    command: [serve, --listen, '0.0.0.0:8240']
    environment:
      <<: *project-environment
      # For a user whose `token_env` names it. Add the variables of other tokens, the provider and webhooks.
      DPLAN_OPERATOR_TOKEN:
    ports:
      - 127.0.0.1:${DPLAN_SERVER_PORT:-8240}:8240
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:8240/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
      interval: 10s
      start_period: 30s

volumes:
  postgres:
