{
  "database": {
    "url": "${DATABASE_URL}"
  },
  "kafka": {
    "bootstrap_servers": "${KAFKA}",
    "topic_prefix": "${TOPIC_PREFIX}"
  },
  "http": {
    "port": "${PORT}"
  },
  "agents": {
    "clerk": {
      "role": "format1_clerk",
      "profile": "controlled_dml",
      "review": {
        "expires_after": "10m"
      },
      "rules": [
        {
          "name": "tally",
          "when": {
            "tables": [
              "public.tally"
            ],
            "operations": [
              "update"
            ],
            "every_row": "new.n > old.n"
          },
          "then": "approve",
          "budget": {
            "rows": 100,
            "per": "1h"
          }
        },
        {
          "name": "many",
          "when": {
            "min_rows": 4
          },
          "then": "review",
          "approvals": 2
        }
      ]
    }
  }
}
