import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { Sender } from "../api/events.ts";
import { isOperator } from "../chats/rights.ts";
import type { LiveConfig } from "../config/live.ts";
import type { Config } from "../config/schema.ts";
import { clip, oneLine, storable } from "../lib/text/clip.ts";
import { DAY, MINUTE } from "../lib/time.ts";
import type { Store } from "../store/index.ts";
import type { Session } from "../store/sessions.ts";
import type { Actor, Gate } from "./gate.ts";
import { AT_SERVER, Refusal } from "./gate.ts";
import { type Page, type Paging, paged } from "./paging.ts";

export type { Session };

export const CODE_MINUTES = 10;
const SESSION_LASTS = 7 * DAY;
/** Reading goes by the platform's last word for this long. Every change asks it again. */
const RIGHT_TO_READ_KEPT = MINUTE;

function hashOf(secret: string): string {
  return createHash("sha256").update(secret).digest("base64url");
}

function newSecret(): string {
  return randomBytes(24).toString("base64url");
}

/** Where the console is reached, with a slash at the end. `isLocal` says that only this machine can open it. */
export function consoleAddress(config: Config): { url: string; isLocal: boolean } {
  const { WEB_PANEL_PUBLIC_BASE_URL: base, WEB_PANEL_HOST: given, WEB_PANEL_PORT: port } = config;
  const host = ["0.0.0.0", "::"].includes(given) ? "127.0.0.1" : given.includes(":") ? `[${given}]` : given;
  const url = base ? `${base}/` : `http://${host}:${port}/`;
  return { url, isLocal: /^https?:\/\/(localhost|127\.[\d.]+|\[::1\])[:/]/.test(url) };
}

/** Who is in the console. Nobody has a password: a link from the bot, or from its machine, signs them in. */
export class SessionsAdmin {
  #vouched: LRUCache<number, true> | undefined;

  constructor(private readonly needs: { gate: Gate; store: Store; config: LiveConfig }) {}

  get isEnabled(): boolean {
    return this.needs.config.current.WEB_PANEL_ENABLED;
  }

  /** A link that works once: to one group for its admin, or without one, to everything for an operator. */
  async link(actor: Actor, chatId?: number): Promise<{ url: string; isLocal: boolean }> {
    const { gate, store, config } = this.needs;
    if (chatId === undefined) gate.asOperator(actor);
    else if ((await gate.asAdmin(actor, chatId)).kind !== "group") throw new Refusal("not_admin");
    const code = newSecret();
    const holder: Sender | undefined = actor.atServer
      ? undefined
      : { id: actor.id, name: actor.name, kind: actor.kind };
    const expiresAt = Date.now() + CODE_MINUTES * MINUTE;
    await store.sessions.add("code", hashOf(code), { holder, chatId, origin: "", agent: "", expiresAt });
    const { url, isLocal } = consoleAddress(config.current);
    return { url: `${url}#code=${code}`, isLocal };
  }

  /** Undefined for a code that is wrong, used or too old. */
  async signIn(
    code: string,
    from: { origin: string; agent: string },
  ): Promise<{ token: string; session: Session } | undefined> {
    const { sessions } = this.needs.store;
    const granted = await sessions.takeCode(hashOf(code));
    if (!granted) return undefined;
    await this.actorOf(granted, "change");
    const token = newSecret();
    const details = {
      origin: from.origin,
      agent: clip(oneLine(storable(from.agent)), 300),
      expiresAt: Date.now() + SESSION_LASTS,
    };
    return {
      token,
      session: await sessions.add("session", hashOf(token), {
        holder: granted.holder,
        chatId: granted.chatId,
        ...details,
      }),
    };
  }

  find(token: string): Promise<Session | undefined> {
    return this.needs.store.sessions.find({ hash: hashOf(token) });
  }

  /** The operator, for a script that has `WEB_PANEL_ACCESS_TOKEN`. */
  bearerOf(token: string): Actor | undefined {
    const wanted = this.needs.config.current.WEB_PANEL_ACCESS_TOKEN;
    return wanted && timingSafeEqual(Buffer.from(hashOf(token)), Buffer.from(hashOf(wanted))) ? AT_SERVER : undefined;
  }

  /** Refuses a session whose holder no longer has the right that opened it. */
  async actorOf({ id, holder, chatId }: Session, purpose: "read" | "change"): Promise<Actor> {
    const { gate, config } = this.needs;
    if (chatId === undefined) {
      if (holder && !isOperator(holder, config.current)) throw new Refusal("not_operator");
      return { ...(holder ?? AT_SERVER), atServer: true };
    }
    // Whoever has the machine may open one group too, to see what its admins see.
    if (!holder) return { ...AT_SERVER, atServer: undefined, confinedTo: chatId, isVouchedFor: true };
    const actor: Actor = { ...holder, confinedTo: chatId };
    this.#vouched ??= new LRUCache({ max: 1000, ttl: RIGHT_TO_READ_KEPT });
    if (purpose === "change" || !this.#vouched.has(id)) {
      this.#vouched.delete(id);
      await gate.asAdmin(actor, chatId);
      this.#vouched.set(id, true);
    }
    return purpose === "read" ? { ...actor, isVouchedFor: true } : actor;
  }

  /** An operator sees everyone's, and an admin their own. */
  async list({ id, confinedTo }: Actor, paging: Paging): Promise<Page<Session & { chat?: string }>> {
    const { sessions, chats } = this.needs.store;
    const own = confinedTo === undefined ? undefined : { user_id: id, chat_id: confinedTo };
    const page = paged(await sessions.list(own, paging.offset, paging.limit + 1), paging);
    const titled = page.items.map(async (one) => ({
      ...one,
      chat: one.chatId ? (await chats.find(one.chatId))?.title : undefined,
    }));
    return { ...page, items: await Promise.all(titled) };
  }

  async end(actor: Actor, id: number): Promise<void> {
    const session = Number.isSafeInteger(id) ? await this.needs.store.sessions.find({ id }) : undefined;
    const isOwn = (session?.holder?.id ?? 0) === actor.id && session?.chatId === actor.confinedTo;
    if (!session || !(actor.atServer || isOwn)) throw new Refusal("not_found");
    await this.signOut(session);
  }

  /** Needs no right, so that one who has lost theirs can still leave. */
  signOut({ id }: Session): Promise<void> {
    return this.needs.store.sessions.remove(id);
  }
}
