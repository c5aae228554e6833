# The demo's settings. Change the rules, then run `countersign policy apply`.
database:
  url: postgresql://127.0.0.1:8422/shop
kafka:
  embedded_port: 8421
http:
  port: 8420
agents:
  support-bot:
    role: support_bot
    profile: controlled_dml
    denied_relations: [public.employee]
    named_statements:
      mark-shipped: "UPDATE orders SET status = 'shipped' WHERE id = $1"
    rules:
      - name: keep-products
        when: {touches: [public.product], operations: [delete]}
        then: deny
      - name: small-refunds
        when: {tables: [public.refund], operations: [insert], max_rows: 1, every_row: "new.amount > 0 && new.amount <= 50"}
        then: approve
        budget: {sum: new.amount, max: 500, per: 1h}
      - name: big
        when: {min_rows: 100}
        then: review
        from_groups: [dba]
