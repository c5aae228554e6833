// A real OpenID provider on loopback: node openid-provider.mjs PORT REDIRECT_URI
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import Provider from "oidc-provider";

const [port, redirectUri] = process.argv.slice(2);
const accounts = {
  u1: { email: "dba@bakery.test", email_verified: true, realm_access: { roles: ["dba", "everywhere"] } },
  u2: { email: "sales@bakery.test", email_verified: true, realm_access: { roles: ["sales"] } },
  u3: { email: "dba@bakery.test", email_verified: false, "realm_access.roles": ["dba"] },
  u4: { email: "miller@mill.test", email_verified: true, hd: "mill.test", org: { id: "north" } },
};
const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [
    { client_id: "countersign", client_secret: "a secret: with+signs", redirect_uris: [redirectUri] },
    { client_id: "shop-bot", token_endpoint_auth_method: "none", redirect_uris: ["http://127.0.0.1/signed-in"] },
  ],
  claims: { email: ["email", "email_verified"], profile: ["org", "hd"], groups: ["realm_access", "realm_access.roles"] },
  features: {
    devInteractions: { enabled: false },
    resourceIndicators: { getResourceServerInfo: () => ({ audience: "countersign", scope: "read propose", accessTokenFormat: "jwt" }) },
  },
  // As many groups as Entra ID lists, which make the token longer than 8 KiB.
  extraTokenClaims: (_, token) => ({ email: accounts[token.accountId].email, groups: Array.from({ length: 200 }, () => randomUUID()) }),
  pkce: { required: () => true },
  findAccount: (_, id) => ({ accountId: id, claims: () => ({ sub: id, ...accounts[id] }) }),
});
const protocol = provider.callback();

// The login page takes ?account=ID in place of a password.
createServer(async (request, response) => {
  const url = new URL(request.url, provider.issuer);
  if (!url.pathname.startsWith("/interaction/")) return protocol(request, response);
  const accountId = url.searchParams.get("account");
  if (!accountId) return response.end("Who are you?");
  if (!accounts[accountId]) {
    return provider.interactionFinished(request, response, { error: "access_denied", error_description: "<b>Not assigned" });
  }
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  if (params.resource) grant.addResourceScope(params.resource, params.scope);
  await provider.interactionFinished(request, response, { login: { accountId }, consent: { grantId: await grant.save() } });
}).listen(port, "127.0.0.1", () => console.log("listening"));

// It ends with the test that started it.
process.stdin.on("close", () => process.exit()).resume();
