# `docker compose up`. docs/operations.md explains the mounts and the variables.

x-image: &image ${COMPOSE_PROJECT_NAME:-agent-orchestrator}:local
x-state: &state ${AGENT_ORCHESTRATOR_STATE_DIR:-./.orchestrator}:/state

# These two are mounted under their host paths, since their paths are shown to the user.
x-models-dir: &models-dir ${AGENT_ORCHESTRATOR_MODELS_DIR:-${AGENT_ORCHESTRATOR_STATE_DIR:-${PWD:-}/.orchestrator}/models}
x-models: &models
  type: bind
  source: ${AGENT_ORCHESTRATOR_MODELS_DIR:-${AGENT_ORCHESTRATOR_STATE_DIR:-./.orchestrator}/models}
  target: *models-dir
  bind: { create_host_path: true }
x-workspace-dir: &workspace-dir ${WORKSPACE_ROOT:-${PWD:-}/workspace}
x-workspace: &workspace
  type: bind
  source: ${WORKSPACE_ROOT:-./workspace}
  target: *workspace-dir
  bind: { create_host_path: true }

x-environment: &environment
  AGENT_ORCHESTRATOR_HOME: /checkout
  AGENT_ORCHESTRATOR_STATE_DIR: /state
  AGENT_ORCHESTRATOR_MODELS_DIR: *models-dir
  AGENT_ORCHESTRATOR_LOG_LEVEL:
  OTEL_EXPORTER_OTLP_ENDPOINT:
  OTEL_EXPORTER_OTLP_HEADERS:
  OTEL_EXPORTER_OTLP_PROTOCOL:
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT:
  OTEL_EXPORTER_OTLP_TRACES_HEADERS:
  OTEL_EXPORTER_OTLP_TRACES_PROTOCOL:
  OTEL_SDK_DISABLED:
  OTEL_TRACES_EXPORTER:
  XDG_CONFIG_HOME: /advertise
  # Host paths: for keeping models out of the first two, and for mounting a scratch copy into a sandbox.
  AGENT_ORCHESTRATOR_HOST_HOME: ${AGENT_ORCHESTRATOR_HOME:-${PWD:-}}
  AGENT_ORCHESTRATOR_HOST_STATE_DIR: ${AGENT_ORCHESTRATOR_STATE_DIR:-${PWD:-}/.orchestrator}
  AGENT_ORCHESTRATOR_MOUNTED_ROOT: *workspace-dir

x-container: &container
  image: *image
  pull_policy: never
  # Model servers are on the host's loopback.
  network_mode: host
  read_only: true
  tmpfs: [/tmp]
  security_opt: ['no-new-privileges:true']
  cap_drop: [ALL]
  # Used once, to become the checkout's owner.
  cap_add: [SETUID, SETGID]
  environment: *environment
  logging: { driver: json-file, options: { max-size: 10m, max-file: '3' } }

x-service: &service
  <<: *container
  restart: unless-stopped
  depends_on:
    init: { condition: service_completed_successfully }
    nats: { condition: service_started }

# Each check starts a Node process, so they are rare. Docker 25 and later check every 5 s during the start period.
x-health: &health
  interval: 60s
  timeout: 8s
  start_period: 30s

services:
  init:
    <<: *container
    build:
      context: .
      dockerfile: deploy/Dockerfile
      network: host
      args: [NODE_IMAGE, NATS_IMAGE]
    pull_policy: build
    command: [init]
    cap_add: [SETUID, SETGID, CHOWN, DAC_OVERRIDE]
    environment:
      <<: *environment
      WORKSPACE_ROOT: *workspace-dir
    volumes:
      - ${AGENT_ORCHESTRATOR_HOME:-.}:/checkout
      # The parent of the advertise folder, which Docker would also make as root.
      - ${XDG_CONFIG_HOME:-~/.config}:/advertise
      - *state
      - *models
      - *workspace

  nats:
    <<: *service
    command: [run, nats]
    depends_on:
      init: { condition: service_completed_successfully }
    healthcheck: { <<: *health, test: [CMD, node, dist/cli.js, container, health, nats] }
    volumes:
      - ${AGENT_ORCHESTRATOR_STATE_DIR:-./.orchestrator}/services/nats:/state/services/nats

  gateway:
    <<: *service
    command: [run, gateway]
    healthcheck: { <<: *health, test: [CMD, node, dist/cli.js, container, health, gateway] }
    environment:
      <<: *environment
      AGENT_ORCHESTRATOR_CONFIG:
      AGENT_ORCHESTRATOR_DISCOVERY:
      AGENT_ORCHESTRATOR_GUI_PORT:
      AGENT_ORCHESTRATOR_VLLM_IMAGE:
      HF_ENDPOINT:
      HF_HUB_CACHE: /hub-cache
      WORKSPACE_CWD: ${WORKSPACE_CWD:-${WORKSPACE_ROOT:-${PWD:-}/workspace}}
    # The config, which it saves, and .env are in the checkout. A mount of a single file breaks when the file is replaced.
    volumes:
      - ${AGENT_ORCHESTRATOR_HOME:-.}:/checkout
      - ${XDG_CONFIG_HOME:-~/.config}/agent-orchestrator:/advertise/agent-orchestrator
      - *state
    tmpfs: [/tmp, '/checkout/workspace:ro']

  router:
    <<: *service
    command: [run, router]
    healthcheck: { <<: *health, test: [CMD, node, dist/cli.js, container, health, router] }
    volumes:
      - ${AGENT_ORCHESTRATOR_STATE_DIR:-./.orchestrator}/services/router:/state/services/router

  engine-manager:
    <<: *service
    command: [run, engine-manager]
    healthcheck: { <<: *health, test: [CMD, node, dist/cli.js, container, health, engine-manager] }
    volumes:
      - ${AGENT_ORCHESTRATOR_STATE_DIR:-./.orchestrator}/services/engine-manager:/state/services/engine-manager
      - ${DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock
      # To hand weights to Ollama.
      - { <<: *models, read_only: true }
    stop_grace_period: 15s

  model-downloader:
    <<: *service
    command: [run, model-downloader]
    healthcheck: { <<: *health, test: [CMD, node, dist/cli.js, container, health, model-downloader] }
    volumes:
      - ${AGENT_ORCHESTRATOR_STATE_DIR:-./.orchestrator}/services/model-downloader:/state/services/model-downloader
      - *models
      - ${HF_HUB_CACHE:-${AGENT_ORCHESTRATOR_STATE_DIR:-./.orchestrator}/services/model-downloader}:/hub-cache:ro

  fs-writer:
    <<: *service
    command: [run, fs-writer]
    healthcheck: { <<: *health, test: [CMD, node, dist/cli.js, container, health, fs-writer] }
    volumes:
      - ${AGENT_ORCHESTRATOR_STATE_DIR:-./.orchestrator}/services/fs-writer:/state/services/fs-writer
      - *workspace
