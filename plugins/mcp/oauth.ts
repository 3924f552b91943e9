// The steps of OAuth, by the SDK. Nothing here keeps any state.
import type {
  OAuthClientProvider,
  OAuthDiscoveryState,
  StoredOAuthClientInformation,
  StoredOAuthTokens,
} from "@modelcontextprotocol/client";
import type { Fetch } from "skald-bot/plugin";
import type { ServerConfig } from "./config.ts";

/** A sign-in, from its first step on. It is plain JSON. */
export interface Grant {
  /** Its tokens go to no other server. */
  serverUrl: string;
  redirectUrl: string;
  discovery?: OAuthDiscoveryState;
  resource?: string;
  client?: StoredOAuthClientInformation;
  verifier?: string;
  tokens?: StoredOAuthTokens;
}

export interface OAuthNeeds {
  oauth: ServerConfig["oauth"];
  fetchFn: Fetch;
}

/** The errors after which only a new sign-in helps. */
const FINAL = ["invalid_grant", "invalid_client", "unauthorized_client", "invalid_scope", "access_denied"];

const sdk = () => import("@modelcontextprotocol/client");

/** The config comes first, so that a new secret takes effect without a new sign-in. */
function clientOf({ client }: Grant, { oauth }: OAuthNeeds): StoredOAuthClientInformation | undefined {
  return oauth?.clientId ? { client_id: oauth.clientId, client_secret: oauth.clientSecret } : client;
}

/** Through this the SDK fills in the grant. */
function providerFor(grant: Grant, needs: OAuthNeeds): OAuthClientProvider {
  const keep =
    <Key extends keyof Grant>(key: Key) =>
    (value: Grant[Key]): void => {
      grant[key] = value;
    };
  return {
    redirectUrl: grant.redirectUrl,
    clientMetadata: {
      client_name: "Skald",
      redirect_uris: [grant.redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: "none",
    },
    sdkLogger: {},
    discoveryState: () => grant.discovery,
    saveDiscoveryState: keep("discovery"),
    saveResourceUrl: keep("resource"),
    clientInformation: () => clientOf(grant, needs),
    saveClientInformation: keep("client"),
    codeVerifier: () => grant.verifier ?? "",
    saveCodeVerifier: keep("verifier"),
    tokens: () => undefined,
    saveTokens: keep("tokens"),
    redirectToAuthorization: () => {},
  };
}

/** Finds the authorization server, registers there if need be, and gives its page. `challenge` is the server's 401. */
export async function authorize(
  grant: Grant,
  { state, challenge }: { state: string; challenge: Headers },
  needs: OAuthNeeds,
): Promise<string> {
  const { auth, extractWWWAuthenticateParams } = await sdk();
  const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(new Response(null, { headers: challenge }));
  let page = "";
  const redirectToAuthorization = ({ href }: URL): void => {
    page = href;
  };
  await auth(
    { ...providerFor(grant, needs), state: () => state, redirectToAuthorization },
    {
      serverUrl: grant.serverUrl,
      resourceMetadataUrl,
      scope: needs.oauth?.scopes.join(" ") || scope,
      fetchFn: needs.fetchFn,
    },
  ).catch((cause: unknown) => {
    if (!grant.discovery || grant.client) throw cause;
    const fix = `register a client for ${grant.redirectUrl} yourself, and give its "oauth": { "clientId" } in MCP_SERVERS`;
    throw new Error(`the bot could not register with it, so ${fix}`, { cause });
  });
  return page;
}

export async function exchange(grant: Grant, query: Record<string, string>, needs: OAuthNeeds): Promise<Grant> {
  const { code, iss, error = "it sent no code" } = query;
  if (!code) throw new Error(`the sign-in was refused (${error})`);
  const { auth } = await sdk();
  const { serverUrl } = grant;
  await auth(providerFor(grant, needs), { serverUrl, authorizationCode: code, iss, fetchFn: needs.fetchFn });
  return { ...grant, verifier: undefined };
}

/** Undefined if the sign-in is over. A fault that may pass throws. */
export async function refresh(grant: Grant, needs: OAuthNeeds): Promise<Grant | undefined> {
  const { discovery, resource, tokens: old } = grant;
  const clientInformation = clientOf(grant, needs);
  if (!discovery || !clientInformation || !old?.refresh_token) return undefined;
  const { refreshAuthorization, OAuthError } = await sdk();
  return refreshAuthorization(discovery.authorizationServerUrl, {
    metadata: discovery.authorizationServerMetadata,
    clientInformation,
    refreshToken: old.refresh_token,
    resource,
    fetchFn: needs.fetchFn,
  }).then(
    (tokens) => ({ ...grant, tokens }),
    (cause: unknown) => {
      if (cause instanceof OAuthError && FINAL.includes(cause.code)) return undefined;
      throw new Error("its sign-in could not be renewed just now", { cause });
    },
  );
}

/** Where the authorization server offers that. The SDK does not. */
export async function revoke(grant: Grant, needs: OAuthNeeds): Promise<void> {
  const { revocation_endpoint: endpoint } = Object(grant.discovery?.authorizationServerMetadata);
  const [client, token] = [clientOf(grant, needs), grant.tokens?.refresh_token ?? grant.tokens?.access_token];
  if (!endpoint || !client || !token) return;
  const { client_id, client_secret } = client;
  const basic = client_secret && btoa([client_id, client_secret].map(encodeURIComponent).join(":"));
  const response = await needs.fetchFn(endpoint, {
    method: "POST",
    headers: basic ? { authorization: `Basic ${basic}` } : {},
    body: new URLSearchParams({ token, client_id }),
  });
  if (!response.ok) throw new Error(`it answered ${response.status}`);
}
