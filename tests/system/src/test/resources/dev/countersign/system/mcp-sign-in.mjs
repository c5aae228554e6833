// The official MCP client, given only a URL, signs in by OAuth and proposes: node mcp-sign-in.mjs URL ACCOUNT SQL
import assert from 'node:assert/strict';
import {Client, StreamableHTTPClientTransport, UnauthorizedError} from '@modelcontextprotocol/client';

const [url, account, sql] = process.argv.slice(2);
const redirectUrl = 'http://127.0.0.1/signed-in';
const kept = {};
const authProvider = {
  redirectUrl,
  clientMetadata: {redirect_uris: [redirectUrl]},
  clientInformation: () => ({client_id: 'shop-bot'}),
  tokens: () => kept.tokens,
  saveTokens: tokens => { kept.tokens = tokens; },
  codeVerifier: () => kept.verifier,
  saveCodeVerifier: verifier => { kept.verifier = verifier; },
  discoveryState: () => kept.discovery,
  saveDiscoveryState: discovery => { kept.discovery = discovery; },
  redirectToAuthorization: address => { kept.address = address; },
};
const transport = () => new StreamableHTTPClientTransport(new URL(url), {authProvider});
const client = () => new Client({name: 'test', version: '1'}, {versionNegotiation: {mode: 'auto'}});

const first = transport();
await assert.rejects(client().connect(first), UnauthorizedError);

// The person's browser. It stops at the redirect to the host, where nothing listens.
const cookies = new Map();
let address = kept.address;
while (!address.href.startsWith(redirectUrl)) {
  if (address.pathname.startsWith('/interaction/')) address.searchParams.set('account', account);
  const response = await fetch(address, {redirect: 'manual', headers: {cookie: [...cookies.values()].join('; ')}});
  response.headers.getSetCookie().forEach(cookie => cookies.set(cookie.split('=')[0], cookie.split(';')[0]));
  assert.ok(response.headers.has('location'), await response.text());
  address = new URL(response.headers.get('location'), address);
}
await first.finishAuth(address.searchParams);

const signedIn = client();
await signedIn.connect(transport());
const result = await signedIn.callTool({name: 'propose', arguments: {sql, idempotency_key: 'oauth', wait: 0}});
assert.equal(result.isError, false, result.content[0].text);
await signedIn.close();
