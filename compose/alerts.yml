# Prometheus rules for one installation, scraped as job="countersign".
# docs/operations.md says what to do about each.
groups:
  - name: countersign
    rules:
      - alert: CountersignDown
        expr: up{job="countersign"} == 0
        for: 2m
        labels: {severity: page}
        annotations: {summary: "{{ $labels.instance }} does not answer"}
      - alert: CountersignDependencyDown
        expr: countersign_up == 0
        for: 2m
        labels: {severity: page}
        annotations: {summary: "{{ $labels.part }} is down for {{ $labels.instance }}"}
      - alert: CountersignHistoryDiverged
        expr: max(countersign_history_diverged) == 1
        labels: {severity: page}
        annotations: {summary: "The database has lost records that the audit topic has, and nothing commits"}
      - alert: CountersignAuditorStopped
        expr: max(countersign_slot_active) == 0
        for: 5m
        labels: {severity: page}
        annotations: {summary: "No auditor is reading the slot"}
      - alert: CountersignSlotNearlyLost
        expr: min(countersign_slot_headroom_bytes) < 0.25 * max(countersign_slot_retained_bytes)
        for: 5m
        labels: {severity: page}
        annotations: {summary: "The slot has used four fifths of max_slot_wal_keep_size"}
      - alert: CountersignSlotHoldsWal
        expr: max(countersign_slot_retained_bytes) > 2e9
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: "The slot keeps {{ $value | humanize1024 }}B of WAL on disk"}
      - alert: CountersignAuditBehind
        expr: max(countersign_audit_lag_seconds) > 60 or max(countersign_slot_lag_bytes) > 5e8
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: "Records reach the audit topic late"}
      - alert: CountersignVerificationStalled
        expr: max(countersign_oldest_open_seconds{state="received"}) > 120
        for: 2m
        labels: {severity: page}
        annotations: {summary: "A proposal has waited {{ $value | humanizeDuration }} for a verifier"}
      - alert: CountersignCommitsStalled
        expr: max(countersign_oldest_open_seconds{state="approved"}) > 120 and max(countersign_frozen) == 0
        for: 2m
        labels: {severity: page}
        annotations: {summary: "An approved proposal has waited {{ $value | humanizeDuration }} for an executor"}
      - alert: CountersignFrozen
        expr: max(countersign_frozen) == 1
        for: 1h
        labels: {severity: ticket}
        annotations: {summary: "Commits have been frozen for an hour"}
      - alert: CountersignReviewWaiting
        expr: max(countersign_oldest_open_seconds{state="awaiting_review"}) > 4 * 3600
        labels: {severity: ticket}
        annotations: {summary: "A proposal has waited {{ $value | humanizeDuration }} for a person"}
      - alert: CountersignProposalsFailing
        expr: sum(increase(countersign_transitions_total{state="failed"}[15m])) > 0
        labels: {severity: ticket}
        annotations: {summary: "Proposals have ended as failed"}
      - alert: CountersignSchemaDrift
        expr: sum(increase(countersign_refusals_total{reason="policy_stale"}[15m])) > 0 or sum(increase(countersign_refusals_total{reason="unwatched_table"}[15m])) > 0
        labels: {severity: ticket}
        annotations: {summary: "A migration has left a table unwatched or the policy stale"}
      - alert: CountersignOverloaded
        expr: sum(rate(countersign_refusals_total{reason="pool_exhausted"}[5m])) > 0.1
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: "Callers are refused for want of connections"}
      - alert: CountersignDeadLetters
        expr: sum(increase(countersign_dead_letters_total[15m])) > 0
        labels: {severity: ticket}
        annotations: {summary: "Unsigned or unreadable records were set aside"}
