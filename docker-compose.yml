# A whole site on one machine. docs/deployment.md has the steps.
#
#   .env             REDIS_PASSWORD, and any variable that a camera's password_env names
#   gaitstream.yaml  the cameras, and any other settings
name: gaitstream

x-worker: &worker
  build:
    context: .
    dockerfile: workers/Dockerfile
  user: "10001:10001"
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  restart: unless-stopped
  stop_grace_period: 20s
  depends_on:
    redis:
      condition: service_healthy
  configs:
    - source: settings
      target: /etc/gaitstream/gaitstream.yaml
  env_file:
    - path: .env
      required: false
  environment:
    GAITSTREAM_CONFIG: /etc/gaitstream/gaitstream.yaml
    GAITSTREAM_HOME: /var/lib/gaitstream
    GAITSTREAM_REDIS_URL: redis://redis:6379
    GAITSTREAM_REDIS_PASSWORD: ${REDIS_PASSWORD:?set REDIS_PASSWORD in .env}

x-check: &check
  interval: 30s
  timeout: 15s
  start_period: 30s

services:
  redis:
    image: redis:7.2-alpine
    user: redis
    restart: unless-stopped
    command:
      - redis-server
      - --requirepass
      - ${REDIS_PASSWORD:?set REDIS_PASSWORD in .env}
      - --appendonly
      - "yes"
      # `always` loses nothing in a power cut, and costs a disk flush for each message.
      - --appendfsync
      - ${REDIS_APPENDFSYNC:-everysec}
      # A snapshot would keep the bytes of messages that have been deleted.
      - --aof-use-rdb-preamble
      - "no"
      - --save
      - ""
      - --maxmemory-policy
      - noeviction
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set REDIS_PASSWORD in .env}
    ports: ["127.0.0.1:6379:6379"]
    volumes: [redis:/data]
    healthcheck:
      test: [CMD, redis-cli, -e, ping]
      interval: 5s
      timeout: 5s
      start_period: 60s

  ingest:
    <<: *worker
    command: [worker, ingest]
    healthcheck:
      <<: *check
      test: [CMD, gaitstream, status, --alive, ingest]

  # docker compose up --detach --scale recognize=4
  recognize:
    <<: *worker
    command: [worker, recognize]
    healthcheck:
      <<: *check
      test: [CMD, gaitstream, status, --alive, recognize]

  deliver:
    <<: *worker
    command: [worker, deliver]
    volumes: [gallery:/var/lib/gaitstream]
    healthcheck:
      <<: *check
      test: [CMD, gaitstream, status, --alive, deliver]

  dashboard:
    <<: *worker
    command: [serve, --host, 0.0.0.0, --port, "8750"]
    ports: ["127.0.0.1:8750:8750"]
    volumes: [gallery:/var/lib/gaitstream]
    healthcheck:
      <<: *check
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8750/')"]

configs:
  settings:
    file: ./gaitstream.yaml

volumes:
  gallery:
  redis:
