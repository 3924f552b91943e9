# Copy .env.example to .env and fill it in. docs/deploy.md explains the profiles.
x-service: &service
  restart: unless-stopped
  logging: { driver: local }

# A proxy cannot reach these. Programs differ in which spelling they read.
x-direct: &direct
  NO_PROXY: &direct-hosts localhost,127.0.0.1,::1,host.docker.internal,napcat,openviking,shipyard,${NO_PROXY:-},${no_proxy:-}
  no_proxy: *direct-hosts

# For a model or a proxy on the host. Only Docker Desktop knows this name by itself.
x-host: &host ["host.docker.internal:host-gateway"]

x-bot: &bot
  <<: *service
  build:
    context: .
    args: { EXTRA_PACKAGES: "${EXTRA_PACKAGES:-}" }
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # The bot gives running turns 20 seconds, and its plugins 10 more.
  stop_grace_period: 40s
  env_file: [{ path: .env, required: false }]
  environment: *direct
  extra_hosts: *host
  volumes:
    - data:/app/data
    - models:/app/models
    - ./config:/app/config:ro
  networks: [backend, bay]
  depends_on:
    postgres: { condition: service_healthy, required: false }

services:
  bot:
    <<: *bot
    environment:
      <<: *direct
      WEB_PANEL_HOST: 0.0.0.0
    # For the host alone, and a proxy on it. While the console is off, Docker picks a free port, where nothing answers.
    ports: ["127.0.0.1:${WEB_PANEL_ENABLED:+${WEB_PANEL_PORT:-7860}}:${WEB_PANEL_PORT:-7860}"]

  replica:
    <<: *bot
    profiles: [postgres]
    environment:
      <<: *direct
      # Never empty: on SQLite, a replica could only fight the bot for the data folder.
      DATABASE_URL: ${DATABASE_URL:-set DATABASE_URL in .env}
    deploy:
      replicas: ${EXTRA_REPLICAS:-2}

  postgres:
    <<: *service
    profiles: [postgres]
    image: postgres:17.10-bookworm
    environment:
      POSTGRES_USER: skald
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    volumes: [postgres:/var/lib/postgresql/data]
    networks: [backend]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, skald]
      interval: 5s
      retries: 12

  openviking:
    <<: *service
    profiles: [openviking]
    image: ghcr.io/volcengine/openviking:v0.5.2
    environment:
      <<: *direct
      HTTP_PROXY:
      HTTPS_PROXY:
      OPENVIKING_WITH_BOT: "0"
      OPENVIKING_API_KEY: ${OPENVIKING_API_KEY:-}
      EMBEDDING_API_BASE: ${EMBEDDING_API_BASE:-}
      EMBEDDING_API_KEY: ${EMBEDDING_API_KEY:-}
      EMBEDDING_MODEL: ${EMBEDDING_MODEL:-}
      EMBEDDING_DIMENSION: ${EMBEDDING_DIMENSION:-}
      LLM_API_BASE: ${LLM_API_BASE:-}
      LLM_API_KEY: ${LLM_API_KEY:-}
      LLM_MODEL: ${LLM_MODEL:-}
    extra_hosts: *host
    volumes:
      - openviking:/app/.openviking
      - ./config/openviking.conf:/app/.openviking/ov.conf:ro
    networks: [backend]

  # Bay controls Docker, and starts each sandbox as a container on the network "ships".
  shipyard:
    <<: *service
    profiles: [shipyard]
    image: soulter/shipyard-bay@${SHIPYARD_BAY_DIGEST:-set-SHIPYARD_BAY_DIGEST}
    environment:
      PORT: "8156"
      DATABASE_URL: sqlite+aiosqlite:///./data/bay.db
      ACCESS_TOKEN: ${SHIPYARD_ACCESS_TOKEN:-}
      MAX_SHIP_NUM: ${SANDBOX_MAX_LIVE:-10}
      BEHAVIOR_AFTER_MAX_SHIP: reject
      DOCKER_IMAGE: soulter/shipyard-ship@${SHIPYARD_SHIP_DIGEST:-set-SHIPYARD_SHIP_DIGEST}
      DOCKER_NETWORK: ${COMPOSE_PROJECT_NAME}_ships
      SHIP_DATA_DIR: ${SHIP_DATA_DIR:-/var/lib/skald-ships}
    volumes:
      - shipyard:/app/data
      - /var/run/docker.sock:/var/run/docker.sock
    networks: [bay, ships]

  # The same for Shipyard Neo, which reaches its sandboxes over that network and publishes none of their ports.
  shipyard-neo:
    <<: *service
    profiles: [shipyard_neo]
    image: ghcr.io/astrbotdevs/shipyard-neo-bay@${SHIPYARD_BAY_DIGEST:-set-SHIPYARD_BAY_DIGEST}
    environment:
      # A file in the image would overrule what follows.
      BAY_CONFIG_FILE: /dev/null
      BAY_DATA_DIR: /app/data
      BAY_DATABASE__URL: sqlite+aiosqlite:///./data/neo.db
      BAY_API_KEY: ${SHIPYARD_ACCESS_TOKEN:-}
      BAY_SECURITY__ALLOW_ANONYMOUS: "false"
      BAY_DRIVER__DOCKER__NETWORK: ${COMPOSE_PROJECT_NAME}_ships
      BAY_DRIVER__DOCKER__CONNECT_MODE: container_network
      BAY_DRIVER__DOCKER__PUBLISH_PORTS: "false"
      BAY_PROFILES: >-
        [{"id": "${SHIPYARD_PROFILE:-python-default}", "capabilities": ["filesystem", "shell"],
        "image": "ghcr.io/astrbotdevs/shipyard-neo-ship@${SHIPYARD_SHIP_DIGEST:-set-SHIPYARD_SHIP_DIGEST}",
        "resources": {"cpus": ${SHIPYARD_CPUS:-1}, "memory": "${SHIPYARD_MEMORY:-512m}"}}]
    volumes:
      - shipyard:/app/data
      - cargos:/var/lib/bay/cargos
      - /var/run/docker.sock:/var/run/docker.sock
    networks: { bay: { aliases: [shipyard] }, ships: {} }

  # For QQ: see docs/qq.md. It drives an ordinary account without Tencent's leave, and such accounts get logged out or
  # banned, so use a spare one. Log in with the QR code in `docker compose logs napcat`.
  napcat:
    <<: *service
    profiles: [qq]
    image: ${NAPCAT_IMAGE:-mlikiowa/napcat-docker:v4.18.41@sha256:b101b8968cc31ae428ec0f8e117386e4ced7773b2d8226ed9f7ddfcec55f1b7e}
    environment: { MODE: skald, ACCOUNT: "${NAPCAT_ACCOUNT:-}" }
    configs: [{ source: onebot, target: /app/templates/skald.json }]
    volumes: [qq:/app/.config/QQ]
    networks: [backend]

configs:
  onebot:
    content: >-
      {"network": {"httpServers": [], "httpClients": [], "websocketClients": [], "websocketServers": [{"name": "skald",
      "enable": true, "host": "0.0.0.0", "port": 3001, "token": "${ONEBOT_ACCESS_TOKEN:-}", "heartInterval": 30000}]}}

networks:
  backend:
  bay:
  ships:
    # Bay publishes each sandbox's shell, which has no password, and names no address for it.
    driver_opts: { com.docker.network.bridge.host_binding_ipv4: 127.0.0.1 }

volumes:
  cargos:
  data:
  models:
  postgres:
  qq:
  openviking:
  shipyard:
