# Countersign's settings. Commented values are defaults or examples; docs/settings.md has every key.
# ${VAR} and ${VAR:-default} are taken from the environment.
#
# After changing agents or tenancy, run `countersign policy apply`, or `countersign init` for a new role.
# After changing anything else, restart `countersign serve`.

database:
  url: "DATABASE_URL"
  # time_zone: Europe/Paris           # overrides the zone of the database and its roles

# http:
#   host: 127.0.0.1
#   port: 8420
#   public_url: https://review.example  # where links for people point

# kafka:
#   bootstrap_servers: broker:9092    # leave out for the embedded broker

# webhooks:
#   - {url: "${CHAT_HOOK_URL}", format: slack, states: [awaiting_review]}

# Each agent works as an existing PostgreSQL role, whose grants are the outer limit:
#   CREATE ROLE support_bot;
#   GRANT SELECT, INSERT, UPDATE, DELETE ON orders, refund TO support_bot;
agents:
#  support-bot:
#    role: support_bot
#    profile: controlled_dml          # may propose; the default, catalog_visible, only sees the schema
#    allowed_schemas: [public]
#    denied_relations: [public.staff]
#    limits: {max_rows: 1000, statement_timeout: 5s}
#    rules:                           # the first that matches decides; if none does, one person reviews
#      - name: no-deleting-orders
#        when: {touches: [public.orders], operations: [delete]}
#        then: deny
#      - name: small-refunds
#        when: {tables: [public.refund], operations: [insert], max_rows: 1, every_row: "new.amount > 0 && new.amount <= 50"}
#        then: approve
#        budget: {sum: new.amount, max: 500, per: 1h}
