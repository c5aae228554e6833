#!/bin/sh
# Starts the broker with a SASL user for each secret named PARTY.kafka.
set -eu
secrets=${SECRETS:-/run/secrets}
settings=$(mktemp)

admin=$(cat "$secrets/admin.kafka")
users="username=\"admin\" password=\"$admin\" user_admin=\"$admin\""
for party in proposer verifier reviewer executor auditor operator; do
  users="$users user_countersign-$party=\"$(cat "$secrets/$party.kafka")\""
done
cat "$(dirname "$0")/server.properties" - >"$settings" <<END
ssl.keystore.location=$secrets/kafka.pem
ssl.truststore.location=$secrets/kafka.crt
listener.name.client.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required $users;
END

PATH=$PATH:/opt/kafka/bin
kafka-storage.sh format --ignore-formatted --config "$settings" --cluster-id Q291bnRlcnNpZ25TdGFjaw
exec kafka-server-start.sh "$settings"
