// Plays an agent through an official MCP client: node mcp-client.mjs REVISION (http | stdio) COMMAND...
import assert from 'node:assert/strict';

const [revision, transport, command, ...args] = process.argv.slice(2);
const {COUNTERSIGN_URL, COUNTERSIGN_TOKEN} = process.env;
const modules = revision === '2026-07-28' ? ['client', 'client/stdio'] : ['sdk/client/index.js', 'sdk/client/streamableHttp.js'];
const {Client, StdioClientTransport, StreamableHTTPClientTransport} =
  Object.assign({}, ...await Promise.all(modules.map(name => import(`@modelcontextprotocol/${name}`))));
const client = new Client({name: 'test', version: '1'}, {versionNegotiation: {mode: 'auto'}});
const connection = transport === 'stdio'
  ? new StdioClientTransport({command, args, env: {COUNTERSIGN_URL, COUNTERSIGN_TOKEN}})
  : new StreamableHTTPClientTransport(new URL('/mcp', COUNTERSIGN_URL),
      {requestInit: {headers: {Authorization: `Bearer ${COUNTERSIGN_TOKEN}`}}});
await client.connect(connection);
assert.equal(client.getNegotiatedProtocolVersion?.() ?? connection.protocolVersion, revision);
const subject = `${revision} ${transport}`;

// Once it has listed the tools, the client checks each result against its output schema.
const {tools} = await client.listTools();
assert.deepEqual(tools.filter(tool => tool.annotations.readOnlyHint).map(tool => tool.name),
  ['catalog', 'describe', 'check_statement', 'explain_statement', 'select', 'proposal_status', 'list_proposals']);
assert.deepEqual(tools.filter(tool => !tool.annotations.readOnlyHint).map(tool => tool.name),
  ['propose', 'withdraw', 'undo']);

async function call(name, input, isError = false) {
  const result = await client.callTool({name, arguments: input});
  assert.equal(result.isError, isError, result.content[0].text);
  assert.deepEqual(JSON.parse(result.content[0].text), result.structuredContent);
  return result.structuredContent;
}

const catalog = await call('catalog', {schemas: ['public']});
const table = catalog.schemas[0].relations[0].name;
const {resourceTemplates} = await client.listResourceTemplates();
const resource = await client.readResource({uri: resourceTemplates[0].uriTemplate.replace('{schema}', 'public')});
assert.deepEqual(JSON.parse(resource.contents[0].text), catalog);
assert.equal((await client.listResources()).resources[0].uri, resource.contents[0].uri);
assert.deepEqual((await call('describe', {relation: table})).schemas, catalog.schemas);

const misspelt = `SELECT id FROM ${table} WHERE subjct = $1`;
const refusal = await call('select', {sql: misspelt, params: [subject]}, true);
const repaired = {sql: misspelt.replace(refusal.missing_name, refusal.candidates[0].attribute), params: [subject]};
assert.equal((await call('check_statement', {...repaired, plan: false})).command_tag, 'SELECT');
assert.equal((await call('explain_statement', repaired)).plan.node_type, 'Seq Scan');
const {id} = (await call('select', repaired)).rows[0];

const close = {sql: `UPDATE ${table} SET status = 'closed' WHERE id = $1`, params: [id], expect_rows: 1};
assert.equal((await call('propose', close, true)).reason, 'invalid_request');
const proposal = await call('propose', {...close, idempotency_key: subject, wait: 0});
assert.equal((await call('proposal_status', {id: proposal.id, wait: 60, until: 'final'})).state, 'committed');
assert.equal((await call('propose', {...close, idempotency_key: subject})).id, proposal.id);

assert.equal((await call('proposal_status', {id: proposal.id})).note, undefined);
assert.equal((await call('undo', {id: proposal.id, wait: 0})).undoes, proposal.id);

const rejected = await call('propose', {sql: `DELETE FROM ${table}`, idempotency_key: `${subject} all`}, true);
assert.equal(rejected.problem.reason, 'unbounded_write');
const waiting = await call('propose', {sql: `DELETE FROM ${table} WHERE true`, idempotency_key: `${subject} true`});
assert.equal(waiting.state, 'awaiting_review');
assert.match(waiting.note, /provisional/);
assert.equal(waiting.review_url, `${COUNTERSIGN_URL}/proposals/${waiting.id}`);
assert.equal((await call('withdraw', {id: waiting.id})).state, 'withdrawn');
const listed = await call('list_proposals', {limit: 2});
assert.deepEqual(listed.items.map(item => item.id), [waiting.id, rejected.id]);
assert.equal((await call('list_proposals', {state: 'committed', cursor: listed.next_cursor})).items[0].id, proposal.id);
assert.ok((await call('select', {sql: "SELECT repeat('x', 1000) FROM generate_series(1, 100)"})).truncated);
await client.close();
