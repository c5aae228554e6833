# PostgreSQL, Kafka with TLS, SASL and ACLs, and the five services, each with only its own secrets.
#   ./make-secrets.sh && docker compose up --build --detach
name: countersign

x-countersign: &countersign
  image: countersign
  pull_policy: never
  volumes:
    - &settings ./countersign.yaml:/var/lib/countersign/countersign.yaml:ro
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-service: &service
  <<: *countersign
  restart: unless-stopped
  stop_grace_period: 60s
  depends_on:
    topics: {condition: service_completed_successfully}
  healthcheck:
    test: [CMD, curl, -fsS, "http://127.0.0.1:8420/health"]
    interval: 10s
    timeout: 5s
    start_period: 120s

x-kafka: &kafka
  image: apache/kafka:4.3.2

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    command: [postgres, -c, wal_level=logical, -c, max_slot_wal_keep_size=4GB, -c, max_connections=200]
    environment:
      POSTGRES_DB: shop
      POSTGRES_PASSWORD_FILE: /run/secrets/admin.password
    secrets: [admin.password]
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./shop.sql:/docker-entrypoint-initdb.d/shop.sql:ro
    healthcheck:
      # Over TCP, which the server does not take until shop.sql has run.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, postgres, -d, shop]
      interval: 5s
      start_period: 60s

  kafka:
    <<: *kafka
    restart: unless-stopped
    command: [sh, /scripts/start.sh]
    secrets: [kafka.pem, kafka.crt, admin.kafka, proposer.kafka, verifier.kafka, reviewer.kafka, executor.kafka, auditor.kafka, operator.kafka]
    volumes:
      - kafka:/var/lib/kafka/data
      - ./kafka:/scripts:ro
    healthcheck:
      test: [CMD, sh, /scripts/as-admin.sh, kafka-topics.sh, --bootstrap-server, "kafka:9092", --list]
      interval: 20s
      timeout: 20s
      start_period: 120s

  # Installs or upgrades Countersign in the database, makes the audit key, and writes down its public half
  # and what Kafka needs.
  init:
    <<: *countersign
    pull_policy: build
    build: {context: .., dockerfile: compose/Dockerfile}
    depends_on:
      postgres: {condition: service_healthy}
    entrypoint: [sh, -ec]
    command:
      - |
        PGPASSWORD=$$(cat /run/secrets/admin.password) countersign init --database postgresql://postgres@postgres:5432/shop
        countersign kafka plan > /var/lib/countersign/plan/kafka.sh
        countersign audit key > /var/lib/countersign/public/audit.pem
    environment:
      COUNTERSIGN_PROPOSER_PASSWORD_FILE: /run/secrets/proposer.password
      COUNTERSIGN_VERIFIER_PASSWORD_FILE: /run/secrets/verifier.password
      COUNTERSIGN_REVIEWER_PASSWORD_FILE: /run/secrets/reviewer.password
      COUNTERSIGN_EXECUTOR_PASSWORD_FILE: /run/secrets/executor.password
      COUNTERSIGN_AUDITOR_PASSWORD_FILE: /run/secrets/auditor.password
      COUNTERSIGN_OPERATOR_PASSWORD_FILE: /run/secrets/operator.password
      COUNTERSIGN_SIGNING_SECRET_FILE: /run/secrets/signing.secret
      COUNTERSIGN_PARAMS_SECRET_FILE: /run/secrets/params.secret
    secrets: [admin.password, signing.secret, params.secret, proposer.password, verifier.password, reviewer.password, executor.password, auditor.password, operator.password]
    volumes:
      - *settings
      - audit-key:/var/lib/countersign/secrets
      - audit-public:/var/lib/countersign/public
      - plan:/var/lib/countersign/plan

  # Creates the topics and the ACLs.
  topics:
    <<: *kafka
    depends_on:
      init: {condition: service_completed_successfully}
      kafka: {condition: service_healthy}
    command: [sh, /scripts/as-admin.sh, sh, /plan/kafka.sh]
    secrets: [kafka.crt, admin.kafka]
    volumes:
      - ./kafka:/scripts:ro
      - plan:/plan:ro

  proposer:
    <<: *service
    command: [serve, proposer]
    ports: ["127.0.0.1:8420:8420"]
    environment:
      COUNTERSIGN_PROPOSER_PASSWORD_FILE: /run/secrets/proposer.password
      COUNTERSIGN_PARAMS_SECRET_FILE: /run/secrets/params.secret
      KAFKA_USER: countersign-proposer
      KAFKA_PASSWORD_FILE: /run/secrets/proposer.kafka
      KAFKA_CA_FILE: /run/secrets/kafka.crt
    secrets: [proposer.password, params.secret, proposer.kafka, kafka.crt]

  verifier:
    <<: *service
    command: [serve, verifier]
    environment:
      COUNTERSIGN_VERIFIER_PASSWORD_FILE: /run/secrets/verifier.password
      COUNTERSIGN_PARAMS_SECRET_FILE: /run/secrets/params.secret
      COUNTERSIGN_SIGNING_SECRET_FILE: /run/secrets/signing.secret
      KAFKA_USER: countersign-verifier
      KAFKA_PASSWORD_FILE: /run/secrets/verifier.kafka
      KAFKA_CA_FILE: /run/secrets/kafka.crt
    secrets: [verifier.password, params.secret, signing.secret, verifier.kafka, kafka.crt]

  reviewer:
    <<: *service
    command: [serve, reviewer]
    ports: ["127.0.0.1:8430:8420"]
    environment:
      COUNTERSIGN_REVIEWER_PASSWORD_FILE: /run/secrets/reviewer.password
      COUNTERSIGN_PARAMS_SECRET_FILE: /run/secrets/params.secret
      KAFKA_USER: countersign-reviewer
      KAFKA_PASSWORD_FILE: /run/secrets/reviewer.kafka
      KAFKA_CA_FILE: /run/secrets/kafka.crt
    secrets: [reviewer.password, params.secret, reviewer.kafka, kafka.crt]

  executor:
    <<: *service
    command: [serve, executor]
    environment:
      COUNTERSIGN_EXECUTOR_PASSWORD_FILE: /run/secrets/executor.password
      COUNTERSIGN_PARAMS_SECRET_FILE: /run/secrets/params.secret
      KAFKA_USER: countersign-executor
      KAFKA_PASSWORD_FILE: /run/secrets/executor.kafka
      KAFKA_CA_FILE: /run/secrets/kafka.crt
    secrets: [executor.password, params.secret, executor.kafka, kafka.crt]

  auditor:
    <<: *service
    command: [serve, auditor]
    environment:
      COUNTERSIGN_AUDITOR_PASSWORD_FILE: /run/secrets/auditor.password
      KAFKA_USER: countersign-auditor
      KAFKA_PASSWORD_FILE: /run/secrets/auditor.kafka
      KAFKA_CA_FILE: /run/secrets/kafka.crt
    secrets: [auditor.password, auditor.kafka, kafka.crt]
    volumes:
      - *settings
      - audit-key:/var/lib/countersign/secrets:ro

  # For commands: docker compose run --rm operator token create --agent support-bot
  operator:
    <<: *countersign
    profiles: [commands]
    command: [doctor]
    environment:
      COUNTERSIGN_OPERATOR_PASSWORD_FILE: /run/secrets/operator.password
      COUNTERSIGN_AUDIT_PUBLIC_KEYS_FILE: /var/lib/countersign/public/audit.pem
      COUNTERSIGN_SIGNING_SECRET_FILE: /run/secrets/signing.secret
      KAFKA_USER: countersign-operator
      KAFKA_PASSWORD_FILE: /run/secrets/operator.kafka
      KAFKA_CA_FILE: /run/secrets/kafka.crt
    secrets: [operator.password, signing.secret, operator.kafka, kafka.crt]
    volumes:
      - *settings
      - audit-public:/var/lib/countersign/public:ro

volumes:
  postgres:
  kafka:
  audit-key:
  audit-public:
  plan:

secrets:
  kafka.pem: {file: secrets/kafka.pem}
  kafka.crt: {file: secrets/kafka.crt}
  admin.password: {file: secrets/admin.password}
  signing.secret: {file: secrets/signing.secret}
  params.secret: {file: secrets/params.secret}
  admin.kafka: {file: secrets/admin.kafka}
  proposer.password: {file: secrets/proposer.password}
  proposer.kafka: {file: secrets/proposer.kafka}
  verifier.password: {file: secrets/verifier.password}
  verifier.kafka: {file: secrets/verifier.kafka}
  reviewer.password: {file: secrets/reviewer.password}
  reviewer.kafka: {file: secrets/reviewer.kafka}
  executor.password: {file: secrets/executor.password}
  executor.kafka: {file: secrets/executor.kafka}
  auditor.password: {file: secrets/auditor.password}
  auditor.kafka: {file: secrets/auditor.kafka}
  operator.password: {file: secrets/operator.password}
  operator.kafka: {file: secrets/operator.kafka}
