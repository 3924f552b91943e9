import { type Account, type Fetch, type Host, readBody, SECOND, withDeadline } from "skald-bot/plugin";
import type { ServerConfig } from "./config.ts";
import { authorize, exchange, type Grant, type OAuthNeeds, refresh, revoke } from "./oauth.ts";

export const NEEDS_SIGN_IN = {
  detail: "needs sign-in",
  fix: "Sign in on the console's Plugins page. With WEB_PANEL_ENABLED=true, `skald console` prints your link.",
};

const REQUEST_DEADLINE = 20 * SECOND;
const MAX_ANSWER_BYTES = 2 ** 20;

type SignInHost = Pick<Host, "fetch" | "guard" | "log" | "vault" | "hideSecrets">;

/** The operator's account at one remote server. Its tokens are read for each request, so all workers agree. */
export class SignIn implements Account<Grant> {
  readonly name: string;
  /** Follows a sign-in or a sign-out in this process. */
  onChange = async (): Promise<void> => {};
  /** The headers of the server's 401, for as long as that is its last word. */
  #challenge: Headers | undefined;
  #hidden: string[] = [];
  readonly #needs: OAuthNeeds;

  constructor(
    private readonly server: string,
    private readonly config: ServerConfig & { url: string },
    private readonly host: SignInHost,
  ) {
    this.name = `MCP ${server}`;
    this.#needs = { oauth: config.oauth, fetchFn: (url, init) => this.#ask(url, init) };
  }

  /** A server that has a key in `headers` and refuses it wants another key, unless it points to OAuth. */
  get isWanted(): boolean {
    const { oauth, headers } = this.config;
    const pointsToOAuth = /resource_metadata=/.test(this.#challenge?.get("www-authenticate") ?? "");
    return this.#challenge !== undefined && (pointsToOAuth || oauth !== undefined || !Object.keys(headers).length);
  }

  /** For the server's own requests. One that is turned away for its token is sent once more, with a new one. */
  readonly fetch: Fetch = async (url, init = {}) => {
    const send = (grant: Grant | undefined): Promise<Response> => {
      const headers = new Headers(init.headers);
      if (grant?.tokens) headers.set("authorization", `Bearer ${grant.tokens.access_token}`);
      return this.host.fetch(url, { ...init, headers });
    };
    const grant = await this.#stored();
    let response = await send(grant);
    if (response.status === 401 && grant) {
      await response.body?.cancel();
      response = await send(await this.#renew(grant));
    }
    if (response.status === 401) this.#challenge = response.headers;
    else if (response.ok) this.#challenge = undefined;
    return response;
  };

  async state(): ReturnType<Account["state"]> {
    if (await this.#stored()) return "signed in";
    return this.isWanted || this.config.oauth ? "signed out" : "not needed";
  }

  async begin({ redirectUrl, state }: { redirectUrl: string; state: string }): Promise<{ url: string; kept: Grant }> {
    const kept: Grant = { serverUrl: this.config.url, redirectUrl };
    const challenge = this.#challenge ?? (await this.#knock());
    return { url: await authorize(kept, { state, challenge }, this.#needs), kept };
  }

  async finish(query: Record<string, string>, kept: Grant): Promise<void> {
    const grant = await exchange(kept, query, this.#needs);
    this.#adopt(await this.host.vault.change(this.server, () => grant));
    await this.onChange();
  }

  async signOut(): Promise<void> {
    const { server, host } = this;
    await host.vault.change<Grant>(server, async (grant) => {
      if (grant)
        await revoke(grant, this.#needs).catch((err: unknown) =>
          host.log.warn({ server, err }, "an MCP server's tokens are deleted here, but could not be revoked"),
        );
      return undefined;
    });
    await this.onChange();
  }

  /** Only a request with no token is told where to sign in. */
  async #knock(): Promise<Headers> {
    const { url, headers } = this.config;
    const response = await this.#ask(url, {
      method: "POST",
      headers: { "content-type": "application/json", accept: "application/json, text/event-stream", ...headers },
      body: JSON.stringify({ jsonrpc: "2.0", id: 0, method: "ping" }),
    });
    return response.headers;
  }

  async #stored(): Promise<Grant | undefined> {
    return this.#adopt(await this.host.vault.get<Grant>(this.server));
  }

  /** Hides its secrets, with those before them, which may still be good. Undefined if it is another address's. */
  #adopt(grant: Grant | undefined): Grant | undefined {
    if (grant?.serverUrl !== this.config.url) return undefined;
    const { tokens, client } = grant;
    const secrets = [tokens?.access_token, tokens?.refresh_token, client?.client_secret].flatMap((one) => one ?? []);
    if (secrets[0] !== this.#hidden[0]) {
      this.host.hideSecrets([...secrets, ...this.#hidden], this.server);
      this.#hidden = secrets;
    }
    return grant;
  }

  /** A refresh token may work only once, so whoever comes second takes what the first has stored. */
  async #renew(refused: Grant): Promise<Grant | undefined> {
    const { server, host } = this;
    const isRefused = (grant: Grant | undefined): boolean =>
      grant?.tokens?.access_token === refused.tokens?.access_token;
    const renewed = await host.vault.change<Grant>(server, async (stored) => {
      if (!isRefused(stored)) return stored;
      const fresh = await refresh(refused, this.#needs);
      if (fresh) return fresh;
      // On SQLite, `skald doctor` runs beside the bot without its locks, and may have been first.
      const latest = await host.vault.get<Grant>(server);
      return isRefused(latest) ? undefined : latest;
    });
    return this.#adopt(renewed);
  }

  /** The server names the addresses of OAuth, so any but its own goes through the guard. */
  #ask(url: string | URL, init: RequestInit | undefined): Promise<Response> {
    const { fetch } = new URL(url).origin === new URL(this.config.url).origin ? this.host : this.host.guard;
    return withDeadline(REQUEST_DEADLINE, undefined, async (signal) => {
      const response = await fetch(url, { ...init, signal });
      const bytes = await readBody(response, MAX_ANSWER_BYTES);
      return new Response(bytes.length ? bytes : null, response);
    });
  }
}

/** Undefined for a server that runs here, or that has its key in `headers`. */
export function signInFor(server: string, { url, ...config }: ServerConfig, host: SignInHost): SignIn | undefined {
  const hasKey = Object.keys(config.headers).some((name) => name.toLowerCase() === "authorization");
  return url && !hasKey ? new SignIn(server, { ...config, url }, host) : undefined;
}
