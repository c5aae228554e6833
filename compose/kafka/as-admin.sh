#!/bin/sh
# Runs one of Kafka's tools, or the script of `countersign kafka plan`, as the cluster's administrator.
set -eu
secrets=${SECRETS:-/run/secrets}
settings=$(mktemp)
trap 'rm -f "$settings"' EXIT
cat >"$settings" <<END
security.protocol=SASL_SSL
ssl.truststore.type=PEM
ssl.truststore.location=$secrets/kafka.crt
sasl.mechanism=PLAIN
sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required username="admin" password="$(cat "$secrets/admin.kafka")";
END
PATH=$PATH:/opt/kafka/bin
"$@" --command-config "$settings"
