openapi: 3.1.0
info:
  title: Countersign
  version: "1"
  description: >-
    Agents propose changes to PostgreSQL, rules or people approve them, and each commits once. Identity comes from
    the bearer token alone. An unknown field in a body is a 400.
security: [{token: []}]
tags:
  - {name: agent, description: Served by the proposer.}
  - {name: reviewer, description: Served by the reviewer service.}
  - {name: either, description: For an agent or a reviewer; served by both.}
  - {name: status, description: Served by every process.}

paths:
  /v1/catalog:
    get:
      operationId: catalog
      tags: [agent]
      summary: The tables and views that the agent may use
      parameters:
        - {name: schemas, in: query, description: Names with commas between., schema: {type: string}}
        - &comments {name: include_comments, in: query, schema: {type: boolean}}
        - &indexes {name: include_indexes, in: query, schema: {type: boolean}}
        - &keys {name: include_foreign_keys, in: query, schema: {type: boolean}}
        - &stats {name: include_stats, in: query, schema: {type: boolean}}
      responses: &catalog
        "200": {description: What the profile allows, content: {application/json: {schema: {$ref: "#/components/schemas/Catalog"}}}}
        default: &problem {$ref: "#/components/responses/Problem"}
  /v1/catalog/{name}:
    get:
      operationId: describeByName
      tags: [agent]
      summary: One table or view, named as in SQL
      parameters:
        - {name: name, in: path, required: true, description: A bare name is looked for on the search path., schema: {type: string}}
        - *comments
        - *indexes
        - *keys
        - *stats
      responses: *catalog
  /v1/catalog/{schema}/{relation}:
    get:
      operationId: describe
      tags: [agent]
      summary: The catalog, narrowed to one table or view
      parameters:
        - {name: schema, in: path, required: true, schema: {type: string}}
        - {name: relation, in: path, required: true, schema: {type: string}}
        - *comments
        - *indexes
        - *keys
        - *stats
      responses: *catalog
  /v1/check:
    post:
      operationId: check
      tags: [agent]
      summary: Guard and plan a statement without running it
      parameters: [{name: plan, in: query, description: False checks names and policy only., schema: {type: boolean, default: true}}]
      requestBody: &statement {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/StatementRequest"}}}}
      responses: &checked
        "200":
          description: The estimates, or a refusal
          content: {application/json: {schema: {anyOf: [{$ref: "#/components/schemas/Check"}, {$ref: "#/components/schemas/Refused"}]}}}
        default: *problem
  /v1/explain:
    post: {operationId: explain, tags: [agent], summary: A check with the plan and its indexes, requestBody: *statement, responses: *checked}
  /v1/query:
    post:
      operationId: query
      tags: [agent]
      summary: Run one read-only SELECT, VALUES or TABLE
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/QueryRequest"}}}}
      responses:
        "200":
          description: The rows, or a refusal
          content: {application/json: {schema: {anyOf: [{$ref: "#/components/schemas/Rows"}, {$ref: "#/components/schemas/Refused"}]}}}
        default: *problem
  /v1/proposals:
    post:
      operationId: propose
      tags: [agent]
      summary: Propose statements that commit together or not at all
      description: A refused proposal is a proposal in state rejected, not an HTTP error.
      parameters:
        - &wait {name: wait, in: query, description: Seconds to wait for review or a final state., schema: {type: integer, minimum: 0, maximum: 60}}
        - &until {name: until, in: query, description: Wait for a final state only., schema: {type: string, enum: [final]}}
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/ProposalRequest"}}}}
      responses: &made
        "200": {description: An earlier request made it, content: &one {application/json: {schema: {$ref: "#/components/schemas/Proposal"}}}}
        "202": {description: It is recorded and will reach an outcome, content: *one}
        default: *problem
    get:
      operationId: listProposals
      tags: [either]
      summary: Proposals, newest first
      parameters:
        - {name: state, in: query, schema: {$ref: "#/components/schemas/State"}}
        - {name: agent, in: query, schema: {type: string}}
        - {name: table, in: query, description: For reviewers only., schema: {type: string}}
        - {name: since, in: query, schema: {type: string, format: date-time}}
        - {name: until, in: query, schema: {type: string, format: date-time}}
        - &limit {name: limit, in: query, schema: {type: integer, minimum: 1}}
        - &cursor {name: cursor, in: query, description: The last page's next_cursor., schema: {type: string}}
      responses: &proposals
        "200": {description: One page, content: {application/json: {schema: {$ref: "#/components/schemas/ProposalPage"}}}}
        default: *problem
  /v1/proposals/{id}:
    get:
      operationId: getProposal
      tags: [either]
      summary: One proposal
      parameters:
        - &id {name: id, in: path, required: true, description: An id or a unique start of one., schema: {type: string}}
        - *wait
        - *until
      responses: &proposal
        "200": {description: The proposal, content: *one}
        default: *problem
  /v1/proposals/{id}/changes:
    get:
      operationId: listChanges
      tags: [reviewer]
      summary: The row changes as committed, else as last previewed
      parameters: [*id, *limit, *cursor]
      responses:
        "200": {description: One page, content: {application/json: {schema: {$ref: "#/components/schemas/ChangePage"}}}}
        default: *problem
  /v1/proposals/{id}/highlights:
    get:
      operationId: listHighlights
      tags: [reviewer]
      summary: The changed rows that are unlike the rest, most unusual first
      parameters: [*id, *limit, *cursor]
      responses:
        "200":
          description: One page; empty for an even change
          content:
            application/json:
              schema:
                type: object
                required: [items, next_cursor]
                properties:
                  next_cursor: {type: [string, "null"]}
                  items:
                    type: array
                    items:
                      type: object
                      required: [table, operation, key, ordinal, column, reason]
                      properties:
                        table: {type: string}
                        operation: {type: string, enum: [insert, update, delete]}
                        key: {type: [object, "null"]}
                        ordinal: {type: integer, description: "The row's place among the changes, from 0"}
                        column: {type: [string, "null"]}
                        reason: {type: string}
        default: *problem
  /v1/proposals/{id}/approve:
    post:
      operationId: approve
      tags: [reviewer]
      summary: Approve the effect that has this digest
      parameters: [*id, *wait, *until]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [digest]
              properties: {digest: {type: string}, binding: {type: string, enum: [exact, same_rows, these_rows], default: exact}, comment: {type: string}}
      responses: *proposal
  /v1/proposals/{id}/leave-out:
    post:
      operationId: leaveOut
      tags: [reviewer]
      summary: Make the next revision without these rows and their side effects
      parameters: [*id, *wait, *until]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [digest, rows]
              properties:
                digest: {type: string}
                rows:
                  type: array
                  minItems: 1
                  items: {type: object, required: [table, key], properties: {table: {type: string}, key: {type: object}}}
      responses: *proposal
  /v1/proposals/{id}/decline:
    post:
      operationId: decline
      tags: [reviewer]
      summary: Decline, with a comment that the agent sees
      parameters: [*id, *wait, *until]
      requestBody: {content: {application/json: {schema: {type: object, properties: {comment: {type: string}}}}}}
      responses: *proposal
  /v1/proposals/{id}/withdraw:
    post: {operationId: withdraw, tags: [agent], summary: Take back a proposal that has not committed, parameters: [*id], responses: *proposal}
  /v1/proposals/{id}/undo:
    post:
      operationId: undo
      tags: [either]
      summary: Propose to reverse a committed proposal
      parameters: [*id, *wait, *until]
      requestBody: &undo_request
        content:
          application/json:
            schema:
              type: object
              properties:
                intent: {type: string}
                idempotency_key: {type: string}
                triggers: &triggers {type: string, enum: ["on", "off"], description: "With off, the database's triggers and rules do not fire."}
                conflicts: &conflicts {type: string, enum: [refuse, skip], description: "With skip, rows that cannot be put back stay, and the rest is undone."}
      responses: *made
  /v1/proposals/{id}/undo-rest:
    post:
      operationId: undoRest
      tags: [either]
      summary: Propose again an undo that met conflicts, leaving those rows as they are
      parameters: [*id, *wait, *until]
      requestBody: *undo_request
      responses: *made
  /v1/jobs:
    post:
      operationId: startJob
      tags: [agent]
      summary: Send one large UPDATE or DELETE, to be approved once and committed in batches
      parameters: [*wait, *until]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [bounds]
              properties:
                sql: {type: string}
                name: {type: string}
                params: {type: array, items: {}}
                intent: {type: string}
                idempotency_key: {type: string}
                bounds: &bounds
                  type: object
                  required: [max_rows]
                  properties: {max_rows: {type: integer, minimum: 1}, every_row: {type: string}}
      responses: &made_job
        "200": &job_answer {description: The job, content: {application/json: {schema: {$ref: "#/components/schemas/Job"}}}}
        "202": *job_answer
        default: *problem
  /v1/jobs/{id}:
    get:
      operationId: getJob
      tags: [either]
      summary: A job's state and progress; a wait ends once it needs a person or has ended
      parameters: [*id, *wait, *until]
      responses: &job {"200": *job_answer, default: *problem}
  /v1/jobs/{id}/approve:
    post:
      operationId: approveJob
      tags: [reviewer]
      summary: Approve the job that has this digest, which starts it
      parameters: [*id, *wait, *until]
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [digest], properties: {digest: {type: string}, comment: {type: string}}}}}
      responses: *job
  /v1/jobs/{id}/decline:
    post:
      operationId: declineJob
      tags: [reviewer]
      summary: Decline a job
      parameters: [*id]
      requestBody: {content: {application/json: {schema: {type: object, properties: {comment: {type: string}}}}}}
      responses: *job
  /v1/jobs/{id}/pause:
    post: {operationId: pauseJob, tags: [either], summary: Commit no more batches for now, parameters: [*id], responses: *job}
  /v1/jobs/{id}/resume:
    post: {operationId: resumeJob, tags: [either], summary: Let a paused job go on, parameters: [*id], responses: *job}
  /v1/jobs/{id}/cancel:
    post: {operationId: cancelJob, tags: [either], summary: End a job and keep what has committed, parameters: [*id], responses: *job}
  /v1/jobs/{id}/undo:
    post:
      operationId: undoJob
      tags: [either]
      summary: Make a job that reverses one which has ended
      parameters: [*id, *wait, *until]
      requestBody: *undo_request
      responses: *made_job
  /v1/undo:
    post:
      operationId: undoAgent
      tags: [reviewer]
      summary: Propose to reverse an agent's commits, with one proposal for each tenant and workspace
      parameters: [*wait, *until]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [agent, since]
              properties:
                agent: {type: string}
                since: {type: string, format: date-time}
                until: {type: string, format: date-time}
                triggers: *triggers
                conflicts: *conflicts
                intent: {type: string}
      responses:
        2XX: {description: The new proposals, content: {application/json: {schema: {$ref: "#/components/schemas/ProposalPage"}}}}
        default: *problem
  /v1/decisions:
    post:
      operationId: decideMany
      tags: [reviewer]
      summary: Approve or decline many proposals, each bound to its digest
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [decision, items]
              properties:
                decision: {type: string, enum: [approve, decline]}
                comment: {type: string}
                items:
                  type: array
                  maxItems: 1000
                  items: {type: object, required: [id, digest], properties: {id: {type: string}, digest: {type: string}}}
      responses:
        "200":
          description: One result for each item, in order
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties:
                  items:
                    type: array
                    items:
                      type: object
                      required: [id, state, problem]
                      properties:
                        id: {type: [string, "null"]}
                        state: {oneOf: [{$ref: "#/components/schemas/State"}, {type: "null"}]}
                        problem: {oneOf: [{$ref: "#/components/schemas/Problem"}, {type: "null"}]}
        default: *problem
  /v1/freeze:
    post:
      operationId: freeze
      tags: [reviewer]
      summary: Stop the commits of one agent, or of all; for people in auth.operator_groups
      requestBody: &whichAgent {content: {application/json: {schema: {type: object, properties: {agent: {type: string}}}}}}
      responses: &frozen
        "200":
          description: What is frozen now
          content:
            application/json:
              schema:
                type: object
                required: [frozen, frozen_agents]
                properties: {frozen: {type: boolean}, frozen_agents: {$ref: "#/components/schemas/Names"}}
        default: *problem
  /v1/unfreeze:
    post:
      operationId: unfreeze
      tags: [reviewer]
      summary: Lift one agent's freeze, or the general one
      requestBody: *whichAgent
      responses: *frozen
  /v1/agents/{name}/proposals:
    post:
      operationId: proposeFix
      tags: [reviewer]
      summary: Propose a change of your own, through an agent that lists one of your groups under people
      parameters:
        - {name: name, in: path, required: true, schema: {type: string}}
        - {name: tenant, in: query, description: By default your own., schema: {type: string}}
        - {name: workspace, in: query, schema: {type: string}}
        - *wait
        - *until
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/ProposalRequest"}}}}
      responses: *made
  /v1/blame:
    get:
      operationId: blame
      tags: [reviewer]
      summary: The proposals that changed one row, newest first
      description: Each item also has committed_at, undone_by and that row's changes.
      parameters:
        - {name: table, in: query, required: true, schema: {type: string}}
        - name: key
          in: query
          required: true
          description: One parameter key.COLUMN for each column of the primary key.
          style: form
          explode: true
          schema: {type: object, additionalProperties: {type: string}}
          example: {key.id: "7"}
        - *limit
        - *cursor
      responses: *proposals
  /mcp:
    post:
      operationId: mcp
      tags: [agent]
      summary: A JSON-RPC message of the Model Context Protocol
      requestBody: {required: true, content: &object {application/json: {schema: {type: object}}}}
      responses:
        "200": {description: The reply, content: *object}
        "202": {description: A notification was taken}
        default: *problem
  /.well-known/oauth-protected-resource/mcp:
    get:
      operationId: mcpAuthorization
      tags: [agent]
      summary: Where an MCP host signs in by OAuth, if auth.jwt is set
      security: []
      responses:
        "200": {description: The protected resource metadata of RFC 9728, content: *object}
        default: *problem
  /health:
    get:
      operationId: health
      tags: [status]
      summary: Whether the process and each of its parts work
      security: []
      responses:
        "200": {description: All is well, content: *object}
        "503": {description: A part is down, content: *object}
  /metrics:
    get:
      operationId: metrics
      tags: [status]
      summary: Metrics for Prometheus
      security: []
      responses: {"200": {description: The text format, content: {text/plain: {schema: {type: string}}}}}
  /openapi.json:
    get:
      operationId: openApi
      tags: [status]
      summary: This description
      security: []
      responses: {"200": {description: OpenAPI 3.1, content: *object}}

components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  responses:
    Problem:
      description: A refusal of the request. 429 and 503 come with Retry-After.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
  schemas:
    Names: {type: array, items: {type: string}}
    State: {type: string, enum: [received, awaiting_review, approved, committed, rejected, declined, withdrawn, expired, failed]}
    Row:
      type: object
      description: By column, PostgreSQL's own text form, null, or an object for a masked value.
      additionalProperties: {type: [string, "null", object]}
    Problem:
      type: object
      required: [reason, message, hint]
      properties: &problem_fields
        reason: {type: string, description: A stable code or one of PostgreSQL's condition names.}
        message: {type: string}
        hint: {type: string, description: What to do next.}
        sqlstate: {type: string}
        statement: {type: integer, description: "Which statement, from 1."}
        position: {type: integer, description: "Where in it, in code points from 1."}
        missing_name: {type: string}
        conflicts:
          type: array
          description: What an undo cannot put back; for reviewers only.
          items:
            type: object
            properties:
              kind: {type: string}
              table: {type: string}
              key: {type: object}
              columns: {type: array, items: {type: string}}
              before: {type: object, description: The values before the proposal.}
              committed: {type: object, description: The values that the proposal left.}
              now: {type: object, description: The values that the undo found.}
              sqlstate: {type: string}
              detail: {type: string}
        candidates:
          type: array
          items:
            type: object
            properties: {relation: {type: string}, attribute: {type: string}, function: {type: string}, distance: {type: integer}}
    StatementRequest:
      type: object
      properties: &statement_fields
        sql: {type: string}
        name: {type: string, description: "In place of sql, one of the agent's named statements."}
        params: {type: array, items: {}, description: The values of $1 and so on.}
    QueryRequest:
      type: object
      properties: {<<: *statement_fields, max_rows: {type: integer, minimum: 1}}
    ProposalRequest:
      type: object
      description: Either statements, or one statement's fields at the top level.
      properties:
        <<: *statement_fields
        secret_params: &secret_params {type: array, items: {type: integer, minimum: 1}, description: "The parameters, from 1, that are never recorded or shown."}
        expect_rows: {type: integer, minimum: 0}
        statements:
          type: array
          maxItems: 1000
          items: {type: object, properties: {<<: *statement_fields, secret_params: *secret_params, expect_rows: {type: integer, minimum: 0}}}
        intent: {type: string, maxLength: 10000}
        idempotency_key: {type: string, minLength: 1, maxLength: 255}
    Check:
      type: object
      required: [ok, command_tag, relations]
      properties:
        ok: {type: boolean, const: true}
        command_tag: {type: string}
        indexes: {$ref: "#/components/schemas/Names"}
        <<: &estimates
          estimated_total_cost: {type: number}
          estimated_rows: {type: integer}
          relations: {$ref: "#/components/schemas/Names"}
          plan_nodes: {$ref: "#/components/schemas/Names"}
          plan: {$ref: "#/components/schemas/PlanStep"}
    Refused:
      type: object
      required: [ok, reason, message, hint]
      properties: {ok: {type: boolean, const: false}, <<: [*problem_fields, *estimates]}
    PlanStep:
      type: object
      properties:
        node_type: {type: string}
        relation: {type: string}
        index: {type: string}
        estimated_rows: {type: integer}
        estimated_total_cost: {type: number}
        children: {type: array, items: {$ref: "#/components/schemas/PlanStep"}}
    Rows:
      type: object
      required: [ok, columns, rows, truncated, check]
      properties:
        ok: {type: boolean, const: true}
        columns: {$ref: "#/components/schemas/Names"}
        rows: {type: array, items: {$ref: "#/components/schemas/Row"}}
        truncated: {type: boolean}
        check: {$ref: "#/components/schemas/Check"}
    Catalog:
      type: object
      properties:
        schemas:
          type: array
          items: {type: object, properties: {name: {type: string}, relations: {type: array, items: {$ref: "#/components/schemas/Relation"}}}}
        functions:
          type: array
          description: The database's own functions that the agent may call, and its allowed_functions.
          items: {type: object, properties: {name: {type: string}, arguments: {type: string}, returns: {type: string}, volatile: {type: boolean}}}
        named_statements: {type: object, additionalProperties: {type: string}}
    Relation:
      type: object
      properties:
        name: {type: string}
        relkind: {type: string, enum: [r, p, v, m, f]}
        privileges: {$ref: "#/components/schemas/Names"}
        partition_of: {type: string}
        estimated_rows: {type: integer}
        attributes: {type: array, items: {$ref: "#/components/schemas/Attribute"}}
        indexes:
          type: array
          items:
            type: object
            properties:
              name: {type: string}
              columns: {$ref: "#/components/schemas/Names"}
              unique: {type: boolean}
              partial: {type: boolean}
              on_expression: {type: boolean}
        foreign_keys:
          type: array
          items:
            type: object
            properties:
              name: {type: string}
              columns: {$ref: "#/components/schemas/Names"}
              references: {type: string}
              referenced_columns: {$ref: "#/components/schemas/Names"}
              on_delete: {type: string}
              on_update: {type: string}
        <<: &notes
          annotations: {type: object}
          annotations_trusted_as_instruction: {type: boolean, const: false}
          comment:
            type: object
            properties: {text: {type: string}, source: {type: string}, trusted_as_instruction: {type: boolean, const: false}}
    Attribute:
      type: object
      properties:
        name: {type: string}
        type: {type: string}
        primary_key: {type: boolean}
        nullable: {type: boolean}
        default: {type: string}
        generated: {type: boolean}
        privileges: {$ref: "#/components/schemas/Names", description: Only where the column lacks one of its relation's.}
        references: {type: string}
        enum_labels: {$ref: "#/components/schemas/Names"}
        <<: *notes
    Proposal:
      type: object
      required: [id, state, revision, agent, statements, decisions]
      properties:
        id: {type: string, format: uuid}
        state: {$ref: "#/components/schemas/State"}
        revision: {type: integer}
        headline: {type: string, description: The effect in one sentence.}
        agent: {type: string}
        tenant: {type: [string, "null"]}
        workspace: {type: [string, "null"]}
        on_behalf_of: {type: [string, "null"]}
        intent: {type: [string, "null"]}
        idempotency_key: {type: [string, "null"]}
        created_at: {type: string, format: date-time}
        statements:
          type: array
          items:
            type: object
            properties:
              <<: *statement_fields
              secret_params: *secret_params
              expect_rows: {type: integer}
              row_count: {type: [integer, "null"]}
              provisional: {type: boolean, description: True until the commit. A dry run's generated ids are not the final ones.}
              returning: {type: [array, "null"], items: {$ref: "#/components/schemas/Row"}}
        effect: {anyOf: [{$ref: "#/components/schemas/Effect"}, {type: "null"}]}
        review_url: {type: string, description: The page on which a person reviews it.}
        waiting_for: {type: string, enum: [unfreeze, auditor, lock, retry], description: What holds the proposal back for now. It goes on by itself when that has passed.}
        left_out: {type: integer, description: How many rows reviewers have left out.}
        cause: {type: string, enum: [effect_changed, rule_lapsed, approvals_lacking, rows_left_out], description: Why there is a later revision.}
        review:
          type: object
          description: Who must approve and why; for reviewers only.
          properties: {rule: {type: [string, "null"]}, approvals: {type: integer}, from_groups: {$ref: "#/components/schemas/Names"}, one_from_each: {$ref: "#/components/schemas/Names"}, why: {type: string}}
        decisions:
          type: array
          items:
            type: object
            properties:
              by: {type: string, description: "A person, or rule:NAME."}
              decision: {type: string, enum: [approve, decline, leave_out]}
              revision: {type: integer}
              at: {type: string, format: date-time}
              comment: {type: [string, "null"]}
              binding: {type: string, enum: [exact, same_rows, these_rows]}
        expires_at: {type: [string, "null"], format: date-time}
        problem: {anyOf: [{$ref: "#/components/schemas/Problem"}, {type: "null"}]}
        reversible:
          type: object
          description: What a rehearsal of the undo showed; for reviewers only.
          properties:
            verdict: {type: string, enum: [exact, partly, "no"]}
            not_restored:
              type: array
              items:
                type: object
                properties: {table: {type: [string, "null"]}, columns: {type: array, items: {type: string}}, rows: {type: integer}, reason: {type: string}}
        undoes: {type: string, format: uuid}
        undoes_all: {type: array, items: {type: string, format: uuid}}
        job: {type: string, format: uuid, description: "The job that this is, or of which it is a batch."}
    Job:
      type: object
      required: [id, state, agent, bounds, rows, progress]
      properties:
        id: {type: string, format: uuid}
        state: {type: string, enum: [received, awaiting_review, running, paused, completed, cancelled, declined, failed]}
        headline: {type: string}
        review_url: {type: string}
        agent: {type: string}
        intent: {type: [string, "null"]}
        statements: {type: array, items: {type: object}}
        bounds: *bounds
        digest: {type: [string, "null"]}
        estimated_rows: {type: [integer, "null"]}
        estimated_seconds: {type: [integer, "null"]}
        shape:
          type: array
          description: What its batches may change; for reviewers only.
          items:
            type: object
            properties: {table: {type: string}, operation: {type: string}, side_effect: {type: boolean}, columns: {type: array, items: {type: string}}}
        review: {type: object}
        decisions: {type: array, items: {type: object}}
        rows: {type: integer, description: "Changed so far, side effects included."}
        progress: {type: number, minimum: 0, maximum: 1}
        seconds_left: {type: [integer, "null"]}
        held_by: {type: [string, "null"], format: uuid, description: The batch that waits for a person.}
        slowed_by: {enum: [replica_lag, audit_lag, lock_waits, null]}
        waiting_for: {type: [string, "null"]}
        problem: {anyOf: [{$ref: "#/components/schemas/Problem"}, {type: "null"}]}
        undoes: {type: [string, "null"], format: uuid}
    Effect:
      type: object
      properties:
        digest: {type: string}
        rows: {type: integer}
        tables:
          type: array
          items:
            type: object
            description: Tables that the agent cannot see are summed in one item, whose table is null.
            properties: {table: {type: [string, "null"]}, operation: {type: [string, "null"]}, rows: {type: integer}, side_effect: {type: boolean}}
        schema_change:
          type: object
          properties:
            table: {type: string}
            differences:
              type: array
              items:
                type: object
                properties:
                  kind: {type: string, enum: [table, column, constraint, index, comment]}
                  name: {type: string}
                  old: {type: [string, "null"]}
                  new: {type: [string, "null"]}
    Change:
      type: object
      properties:
        table: {type: string}
        operation: {type: string, enum: [insert, update, delete]}
        key: &row {anyOf: [{$ref: "#/components/schemas/Row"}, {type: "null"}]}
        old: *row
        new: *row
        changed: {$ref: "#/components/schemas/Names"}
        set_at_commit: {$ref: "#/components/schemas/Names"}
        side_effect: {type: boolean}
        by_trigger: {type: boolean}
        trigger_columns: {$ref: "#/components/schemas/Names"}
    ProposalPage:
      type: object
      properties: {items: {type: array, items: {$ref: "#/components/schemas/Proposal"}}, next_cursor: {type: [string, "null"]}}
    ChangePage:
      type: object
      properties: {items: {type: array, items: {$ref: "#/components/schemas/Change"}}, next_cursor: {type: [string, "null"]}}
