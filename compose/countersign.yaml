# Every service reads this file. What differs between them comes from their environment.
database:
  url: "${DATABASE_URL:-postgresql://postgres:5432/shop}"

kafka:
  bootstrap_servers: "${KAFKA_SERVERS:-kafka:9092}"
  create_topics: false
  properties:
    security.protocol: SASL_SSL
    ssl.truststore.type: PEM
    ssl.truststore.certificates: "${KAFKA_CA}"
    sasl.mechanism: PLAIN
    sasl.jaas.config: >-
      org.apache.kafka.common.security.plain.PlainLoginModule required
      username="${KAFKA_USER}" password="${KAFKA_PASSWORD}";

http:
  host: 0.0.0.0
  port: 8420
  public_url: http://127.0.0.1:8430

agents:
  support-bot:
    role: support_bot
    profile: controlled_dml
    rules:
      - name: small-refunds
        when: {tables: [public.refund], operations: [insert], max_rows: 1, every_row: "new.amount > 0 && new.amount <= 50"}
        then: approve
        budget: {sum: new.amount, max: 500, per: 1h}
