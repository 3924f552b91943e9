// One account for each chat. Nothing is sent or asked until the server has confirmed whose account it is.
import { type Chat, SECOND, z } from "skald-bot/plugin";
import type { MemoryHost } from "../config.ts";
import type { Ledger } from "../store/ledger.ts";
import { Client, unless } from "./client.ts";
import { newAccountName, USER } from "./layout.ts";

const KEY_SECRET = "openviking";
const CLEAN_UP_DEADLINE = 10 * SECOND;
export const AUTH_MODES = ["trusted", "api_key"];

type Headers = Record<string, string>;

export class Accounts {
  readonly #verified = new Map<number, { name: string; headers: Headers }>();

  constructor(
    private readonly host: MemoryHost,
    private readonly url: string,
  ) {}

  #client(headers: Headers, signal: AbortSignal): Client {
    return new Client(this.host.fetch, this.url, headers, signal);
  }

  #keyed(key = this.host.config.OPENVIKING_API_KEY): Headers {
    return key ? { "x-api-key": key } : {};
  }

  #identity(name: string, userKey: string | undefined): Headers {
    return { ...this.#keyed(userKey), "x-openviking-account": name, "x-openviking-user": USER };
  }

  root(signal: AbortSignal): Client {
    return this.#client(this.#keyed(), signal);
  }

  /** After a failure: the server may have lost its data, or a key may have been replaced. */
  doubt(chatId: number): void {
    this.#verified.delete(chatId);
  }

  async #verify(
    chat: Chat,
    name: string,
    userKey: string | undefined,
    signal: AbortSignal,
  ): Promise<Client | undefined> {
    const headers = this.#identity(name, userKey);
    const client = this.#client(headers, signal);
    const { account_id, user_id, role } = await client.health();
    if (account_id !== name || user_id !== USER || role !== "user") return undefined;
    this.#verified.set(chat.id, { name, headers });
    return client;
  }

  async #provision(chat: Chat, ledger: Ledger, name: string, signal: AbortSignal): Promise<Client> {
    const root = this.root(signal);
    const mode = (await root.health()).auth_mode;
    if (!AUTH_MODES.includes(mode)) throw new Error(`OpenViking's auth_mode is ${mode}, which keeps no chats apart`);
    const users = `/admin/accounts/${name}/users`;
    const created = await root
      .call("POST", "/admin/accounts", { account_id: name, admin_user_id: "owner" })
      .catch(unless(409));
    if (created) await ledger.forgetContents();
    await root.call("POST", users, { user_id: USER, role: "user" }).catch(unless(409));

    let client = await this.#verify(chat, name, mode === "api_key" ? chat.secret(KEY_SECRET) : undefined, signal);
    if (!client && mode === "api_key") {
      const { user_key } = z
        .object({ user_key: z.string() })
        .parse(await root.call("POST", `${users}/${USER}/key`, {}));
      await chat.setSecret(KEY_SECRET, user_key);
      client = await this.#verify(chat, name, user_key, signal);
    }
    if (!client) throw new Error("OpenViking did not confirm the chat's identity");
    return client;
  }

  /** Makes the account if need be. Call it inside `chat.exclusively`. */
  async open(chat: Chat, ledger: Ledger, signal: AbortSignal): Promise<Client> {
    const client = await this.opened(chat, ledger, signal);
    if (client) return client;
    const name = (await ledger.account()) ?? newAccountName(this.host.installationId, chat.id);
    await ledger.setAccount(name);
    return this.#provision(chat, ledger, name, signal);
  }

  /** Undefined until this process has opened the account. */
  async opened(chat: Chat, ledger: Ledger, signal: AbortSignal): Promise<Client | undefined> {
    const known = this.#verified.get(chat.id);
    return known && known.name === (await ledger.account()) ? this.#client(known.headers, signal) : undefined;
  }

  /** Runs `work` in an empty account that is then deleted, since the root key may not search. */
  async trial(signal: AbortSignal, work: (client: Client) => Promise<unknown>): Promise<void> {
    const name = newAccountName(this.host.installationId, 0);
    const root = this.root(signal);
    const made = await root.call("POST", "/admin/accounts", { account_id: name, admin_user_id: USER });
    try {
      const { user_key } = z.object({ user_key: z.string().nullish() }).parse(made);
      const key = (await root.health()).auth_mode === "api_key" ? user_key : undefined;
      await work(this.#client(this.#identity(name, key ?? undefined), signal));
    } finally {
      await this.remove(name, AbortSignal.timeout(CLEAN_UP_DEADLINE));
    }
  }

  async remove(name: string, signal: AbortSignal): Promise<void> {
    await this.root(signal).call("DELETE", `/admin/accounts/${name}`).catch(unless(404));
  }
}
