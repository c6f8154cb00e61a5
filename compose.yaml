# The scaled-out appliance on one machine. Start it with `make up INTERFACE=eth0`, which first
# writes the secrets to .env and .secrets/. See docs/compose.md.

name: linsang

x-service: &service
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: json-file
    options: { max-size: 10m, max-file: "3" }
  labels:
    # A new name comes with a new certificate, which only a new container would see.
    linsang.public-name: ${PUBLIC_NAME:-}

x-build: &build
  context: .
  dockerfile: api/Dockerfile

x-health: &health
  interval: 5s
  timeout: 10s
  retries: 6
  start_period: 5m

x-pipeline: &pipeline
  LINSANG_KAFKA: kafka:9092
  LINSANG_KAFKA_SASL_MECHANISM: PLAIN
  LINSANG_KAFKA_USER: linsang
  LINSANG_KAFKA_PASSWORD: ${KAFKA_PASSWORD:-}
  LINSANG_ELASTICSEARCH: http://elasticsearch:9200
  LINSANG_ELASTICSEARCH_USER: linsang
  LINSANG_ELASTICSEARCH_PASSWORD: ${ELASTICSEARCH_PASSWORD:-}

x-needs-pipeline: &needs-pipeline
  kafka: { condition: service_healthy }
  elasticsearch: { condition: service_healthy }

services:
  sensor:
    <<: *service
    build: { <<: *build, target: sensor }
    network_mode: host
    # It leaves root at once, and keeps only NET_RAW.
    cap_add: [NET_RAW, SETUID, SETGID]
    read_only: true
    environment:
      LINSANG_INTERFACE: ${INTERFACE:-}
      LINSANG_SENSOR_NAME: ${SENSOR_NAME:-}
      LINSANG_CAPTURE_FILTER: ${CAPTURE_FILTER:-}
      LINSANG_WORKERS: ${WORKERS:-}
      LINSANG_PACKET_STORE_SIZE: ${PACKET_STORE_SIZE:-}
      LINSANG_SERVER_URL: https://127.0.0.1:${CONSOLE_PORT:-8700}
      LINSANG_SERVER_CA: /run/secrets/certificate
      LINSANG_ENROLMENT_TOKEN: ${ENROLMENT_SECRET:-}
      LINSANG_KAFKA: 127.0.0.1:9093
      LINSANG_KAFKA_SASL_MECHANISM: PLAIN
      LINSANG_KAFKA_USER: sensor
      LINSANG_KAFKA_PASSWORD: ${KAFKA_SENSOR_PASSWORD:-}
    secrets: [certificate]
    volumes: ["sensor:/var/lib/linsang"]
    mem_limit: ${SENSOR_MEMORY:-1536m}
    stop_grace_period: 40s
    healthcheck:
      <<: *health
      # The engine makes its control socket once it is capturing.
      test: [CMD, setpriv, --reuid=linsang, test, -S, /var/lib/linsang/run/control.socket]
    depends_on:
      api: { condition: service_healthy }
      indexer: { condition: service_healthy }

  kafka:
    <<: *service
    image: ${KAFKA_IMAGE:-apache/kafka:4.4.0}
    init: true
    entrypoint: [bash, /start]
    configs: [{ source: start-kafka, target: /start }]
    environment:
      HEAP: ${KAFKA_HEAP:-512m}
      LINSANG_PASSWORD: ${KAFKA_PASSWORD:-}
      SENSOR_PASSWORD: ${KAFKA_SENSOR_PASSWORD:-}
    ports: ["127.0.0.1:9093:9093"]
    networks: [events]
    volumes: ["kafka:/var/lib/kafka/data"]
    mem_limit: ${KAFKA_MEMORY:-1g}
    stop_grace_period: 1m
    healthcheck:
      <<: *health
      test: [CMD, bash, -c, "test -e /tmp/ready && : </dev/tcp/127.0.0.1/9092"]

  indexer:
    <<: *service
    build: { <<: *build, target: indexer }
    read_only: true
    environment: *pipeline
    networks: [events, store]
    mem_limit: 512m
    stop_grace_period: 40s
    healthcheck:
      <<: *health
      # It has an open connection (01) to the broker's port, 9092 (0x2384).
      test: [CMD, grep, -q, ":2384 01", /proc/net/tcp]
    depends_on: *needs-pipeline

  elasticsearch:
    <<: *service
    image: ${ELASTICSEARCH_IMAGE:-docker.elastic.co/elasticsearch/elasticsearch:8.19.21}
    init: true
    entrypoint: [bash, /start]
    configs: [{ source: start-elasticsearch, target: /start }]
    environment:
      HEAP: ${ELASTICSEARCH_HEAP:-1280m}
      LINSANG_PASSWORD: ${ELASTICSEARCH_PASSWORD:-}
    networks: [store]
    volumes: ["elasticsearch:/usr/share/elasticsearch/data"]
    mem_limit: ${ELASTICSEARCH_MEMORY:-2560m}
    stop_grace_period: 1m
    healthcheck:
      <<: *health
      test:
        - CMD-SHELL
        - >-
          echo "user = linsang:$$LINSANG_PASSWORD" |
          curl -fsS -K - 'http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=5s'

  api:
    <<: *service
    build: { <<: *build, target: api }
    read_only: true
    tmpfs: [/tmp]
    environment:
      <<: *pipeline
      LINSANG_TLS_CERTIFICATE: /run/secrets/certificate
      LINSANG_TLS_KEY: /run/secrets/key
      LINSANG_ENROLMENT_SECRET: ${ENROLMENT_SECRET:-}
      LINSANG_HOME_NET: ${HOME_NET:-}
      LINSANG_RETENTION_DAYS: ${RETENTION_DAYS:-}
      LINSANG_DISK_BUDGET: ${DISK_BUDGET:-}
      LINSANG_ENGINE_MEMORY_LIMIT: "1024"
    secrets: [certificate, key]
    ports: ["${CONSOLE_PORT:-8700}:8700"]
    networks: [events, store]
    volumes: ["api:/var/lib/linsang"]
    mem_limit: 1536m
    stop_grace_period: 40s
    healthcheck:
      <<: *health
      test:
        - CMD
        - python3
        - -c
        - >-
          import ssl, urllib.request as web;
          web.build_opener(web.ProxyHandler({}), web.HTTPSHandler(
          context=ssl.create_default_context(cafile='/run/secrets/certificate')
          )).open('https://127.0.0.1:8700/health')
    depends_on: *needs-pipeline

networks:
  events:
  store: { internal: true }

volumes:
  sensor:
  kafka:
  elasticsearch:
  api:

configs:
  start-kafka: { file: compose/start-kafka }
  start-elasticsearch: { file: compose/start-elasticsearch }

secrets:
  certificate: { file: .secrets/certificate.pem }
  key: { file: .secrets/key.pem }
