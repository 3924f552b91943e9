// An MCP server behind OAuth 2.1, and its authorization server on another origin. Codes and refresh tokens work once.
import { createHash, randomUUID } from "node:crypto";
import { type Handler, sendJson, serve } from "../../support/helpers.ts";
import { FakeMcp } from "./fake-server.ts";

export class FakeOAuth {
  mcp: FakeMcp;
  /** The MCP server's. */
  url = "";
  issuer = "";
  registers = true;
  consents = true;
  isDown = false;
  /** In place of its own sign-in page. */
  page: string | undefined;
  clients = new Map<string, { redirect_uris: string[]; secret?: string }>();
  accessTokens = new Set<string>();
  refreshTokens = new Set<string>();
  refreshes = 0;
  scope = "";
  #codes = new Map();

  /** As "localhost", the authorization server is another site to a browser. */
  static async start(host = "127.0.0.1") {
    const fake = new FakeOAuth();
    fake.mcp = await FakeMcp.start([{ name: "look" }]);
    fake.url = `${await serve(fake.#resource)}/mcp`;
    fake.issuer = (await serve(fake.#authority)).replace("127.0.0.1", host);
    return fake;
  }

  #resource: Handler = (request, response) => {
    if (request.url === "/about")
      return sendJson(response, 200, { resource: this.url, authorization_servers: [this.issuer] });
    if (request.url !== "/mcp") return response.writeHead(404).end();
    if (this.accessTokens.has(request.headers.authorization?.replace("Bearer ", "")))
      return this.mcp.handler(request, response);
    const challenge = `Bearer resource_metadata="${new URL("/about", this.url)}", scope="notes"`;
    sendJson(response, 401, { error: "invalid_token" }, { "www-authenticate": challenge });
  };

  #authority: Handler = ({ url, body, headers }, response) => {
    const { pathname, searchParams } = new URL(url, this.issuer);
    const refuse = (error: string, status = 400) => sendJson(response, status, { error });
    if (this.isDown) return refuse("temporarily_unavailable", 503);
    if (pathname === "/.well-known/oauth-authorization-server") return sendJson(response, 200, this.#metadata);
    if (pathname === "/authorize") return this.#authorize(Object.fromEntries(searchParams), response);
    if (pathname === "/register" && this.registers) {
      const client = { ...JSON.parse(body.toString()), client_id: randomUUID() };
      this.clients.set(client.client_id, client);
      return sendJson(response, 201, client);
    }
    if (!["/token", "/revoke"].includes(pathname)) return response.writeHead(404).end();

    if (!headers["content-type"]?.startsWith("application/x-www-form-urlencoded")) return refuse("invalid_request");
    const form = Object.fromEntries(new URLSearchParams(body.toString()));
    const [id, secret] = headers.authorization ? atob(headers.authorization.slice(6)).split(":") : [form.client_id];
    if (!this.clients.has(id) || this.clients.get(id).secret !== secret) return refuse("invalid_client", 401);
    if (pathname === "/revoke") {
      if (this.refreshTokens.delete(form.token)) this.accessTokens.clear();
      return response.end();
    }
    if (form.resource !== this.url) return refuse("invalid_target");
    if (!this.#redeem(form, id)) return refuse("invalid_grant");
    const [access_token, refresh_token] = [`access-${randomUUID()}`, `refresh-${randomUUID()}`];
    this.accessTokens.add(access_token);
    this.refreshTokens.add(refresh_token);
    sendJson(response, 200, { token_type: "Bearer", expires_in: 3600, access_token, refresh_token });
  };

  get #metadata() {
    return {
      issuer: this.issuer,
      authorization_endpoint: this.page ?? `${this.issuer}/authorize`,
      token_endpoint: `${this.issuer}/token`,
      revocation_endpoint: `${this.issuer}/revoke`,
      registration_endpoint: this.registers ? `${this.issuer}/register` : undefined,
      response_types_supported: ["code"],
      code_challenge_methods_supported: ["S256"],
      token_endpoint_auth_methods_supported: ["none", "client_secret_basic"],
      authorization_response_iss_parameter_supported: true,
    };
  }

  /** A page with one link, back to the client. */
  #authorize(asked, response) {
    const isKnown = this.clients.get(asked.client_id)?.redirect_uris.includes(asked.redirect_uri);
    if (!isKnown || asked.code_challenge_method !== "S256") return response.writeHead(400).end();
    const code = randomUUID();
    this.#codes.set(code, asked);
    this.scope = asked.scope;
    const answer = { ...(this.consents ? { code } : { error: "access_denied" }), state: asked.state, iss: this.issuer };
    const link = `<a href="${asked.redirect_uri}?${new URLSearchParams(answer)}">Agree</a>`;
    response.writeHead(200, { "content-type": "text/html" }).end(`<link rel="icon" href="data:,">${link}`);
  }

  #redeem({ grant_type, refresh_token, code, code_verifier = "", redirect_uri }, clientId: string) {
    if (grant_type === "refresh_token") return ++this.refreshes && this.refreshTokens.delete(refresh_token);
    const asked = this.#codes.get(code);
    const proof = createHash("sha256").update(code_verifier).digest("base64url");
    if (!this.#codes.delete(code)) return false;
    return asked.code_challenge === proof && asked.redirect_uri === redirect_uri && asked.client_id === clientId;
  }
}
