import { getConnInfo } from "@hono/node-server/conninfo";
import type { Context } from "hono";
import { getCookie } from "hono/cookie";
import { LRUCache } from "lru-cache";
import type { Actor } from "../admin/gate.ts";
import type { Session, SessionsAdmin } from "../admin/sessions.ts";
import { MINUTE, SECOND } from "../lib/time.ts";
import { Failure } from "./failures.ts";

const WRONG_ATTEMPTS_A_MINUTE = 20;

/** Who a request is from. It goes by no `Host` header and no list of origins, so no proxy or tunnel needs telling. */
export class Auth {
  /** Cookies take no notice of ports, and one host may run several bots. */
  readonly #cookie: string;
  readonly #wrong = new LRUCache<string, number>({ max: 10_000, ttl: MINUTE, noUpdateTTL: true });

  constructor(
    private readonly sessions: SessionsAdmin,
    installationId: string,
  ) {
    this.#cookie = `skald_${installationId}`;
  }

  #isLockedOut(context: Context): boolean {
    return (this.#wrong.get(getConnInfo(context).remote.address ?? "") ?? 0) >= WRONG_ATTEMPTS_A_MINUTE;
  }

  #refuse(context: Context, reason: "bad_code" | "bad_token"): never {
    if (this.#isLockedOut(context)) throw new Failure("too_often");
    const address = getConnInfo(context).remote.address ?? "";
    this.#wrong.set(address, (this.#wrong.get(address) ?? 0) + 1);
    throw new Failure(reason);
  }

  /** With no `Path`, it goes to the API's folder, wherever a proxy has put that. */
  #setCookie(context: Context, token: string, ms: number): void {
    const secure = context.req.header("origin")?.startsWith("https:") ? "; Secure" : "";
    context.header(
      "set-cookie",
      `${this.#cookie}=${token}; Max-Age=${Math.floor(ms / SECOND)}; HttpOnly; SameSite=Strict${secure}`,
    );
  }

  /** A right code always passes. It cannot be guessed, and behind a proxy one stranger could lock everyone out. */
  async signIn(context: Context, code: string): Promise<Session> {
    const from = { origin: context.req.header("origin") ?? "", agent: context.req.header("user-agent") ?? "" };
    const { token, session } = (await this.sessions.signIn(code, from)) ?? this.#refuse(context, "bad_code");
    const earlier = await this.#sessionOf(context);
    if (earlier) await this.sessions.signOut(earlier);
    this.#setCookie(context, token, session.expiresAt - Date.now());
    return session;
  }

  async signOut(context: Context): Promise<void> {
    const session = await this.#sessionOf(context);
    if (session) {
      this.#checkOrigin(context, session);
      await this.sessions.signOut(session);
    }
    this.#setCookie(context, "", 0);
  }

  async identify(context: Context): Promise<{ actor: Actor; session?: Session }> {
    // Any other scheme is for a proxy in front.
    const [, token] = /^Bearer\b\s*(.*)$/i.exec(context.req.header("authorization") ?? "") ?? [];
    if (token !== undefined) {
      if (this.#isLockedOut(context)) throw new Failure("too_often");
      return { actor: this.sessions.bearerOf(token) ?? this.#refuse(context, "bad_token") };
    }
    const session = await this.#sessionOf(context);
    if (!session) throw new Failure("signed_out");
    const purpose = ["GET", "HEAD"].includes(context.req.method) ? "read" : "change";
    if (purpose === "change") this.#checkOrigin(context, session);
    return { actor: await this.sessions.actorOf(session, purpose), session };
  }

  identifyIfSignedIn(context: Context): Promise<{ actor: Actor; session?: Session } | undefined> {
    return this.identify(context).catch((error: unknown) =>
      error instanceof Failure && error.reason === "signed_out" ? undefined : Promise.reject(error),
    );
  }

  #checkOrigin({ req }: Context, { origin }: Session): void {
    if ((req.header("origin") ?? "") !== origin) throw new Failure("other_origin", origin);
  }

  async #sessionOf(context: Context): Promise<Session | undefined> {
    const token = getCookie(context, this.#cookie);
    return token ? this.sessions.find(token) : undefined;
  }
}
