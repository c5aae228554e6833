#!/bin/sh
# Makes the passwords and the broker's certificate in compose/secrets, and keeps any that exist.
# The folder is private. Its files are readable, since each container runs as a user of its own.
set -eu
mkdir -p "${1:-$(dirname "$0")/secrets}"
cd "${1:-$(dirname "$0")/secrets}"
chmod 700 .

for party in admin proposer verifier reviewer executor auditor operator; do
  for file in "$party.password" "$party.kafka"; do
    [ -s "$file" ] || openssl rand -hex 32 >"$file"
  done
done
[ -s signing.secret ] || openssl rand -hex 32 >signing.secret
[ -s params.secret ] || openssl rand -hex 32 >params.secret
if [ ! -s kafka.pem ]; then
  openssl req -x509 -newkey rsa:3072 -nodes -days 825 -subj /CN=kafka \
    -addext 'subjectAltName=DNS:kafka,DNS:localhost' -keyout kafka.key -out kafka.crt
  cat kafka.key kafka.crt >kafka.pem
  rm kafka.key
fi
chmod 644 ./*
