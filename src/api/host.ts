// What the runtime gives a plugin.

import type { Kysely } from "kysely";
import type { Logger } from "../lib/log.ts";
import type { Fetch } from "../lib/net/fetch.ts";
import type { AddressGuard } from "../lib/net/guard.ts";
import type { OnRequest } from "../lib/on-request/types.ts";
import type { Label } from "../lib/text/locale.ts";
import type { Vault } from "./accounts.ts";
import type { Chat } from "./scope.ts";
import type { ConfigOf, ConfigShape } from "./setting.ts";

export interface Host<Shape extends ConfigShape = ConfigShape> {
  /** The plugin's own keys. */
  readonly config: ConfigOf<Shape>;
  /** An absolute path. */
  readonly dataDir: string;
  /** The files and folders that hold the operator's secrets, as absolute paths. */
  readonly privatePaths: readonly string[];
  /** Letters and digits that tell this bot's data from any other's. A restored backup keeps it. */
  readonly installationId: string;
  readonly log: Logger;
  /** For addresses that the operator chose. It follows the proxy variables. */
  readonly fetch: Fetch;
  /** The proxy for https, for an SDK that takes no `fetch`. */
  readonly proxyUrl: string | undefined;
  /** The same for one URL, and undefined if that is to be reached directly. */
  proxyFor(url: string): string | undefined;
  /** For addresses that anyone else chose. */
  readonly guard: AddressGuard;
  /** Heavy packages and model files, which are fetched only for those who use them. */
  readonly onRequest: OnRequest;
  /** For the tables of the plugin's `migrations`. Inside a transaction, await nothing but that transaction. */
  database<Tables>(): Kysely<Tables>;
  /** A chat, by its id or address, for work that no event started. */
  chat(id: number, threadId?: number): Promise<Chat>;
  /** The ids of the chats that may use the bot. */
  chatIds(): Promise<number[]>;
  /** What another plugin `provides`, or undefined if it is not running. Ask in `start` or later. */
  plugin<Api extends object>(name: string): Api | undefined;
  /** Whether a key was set while an earlier release still ignored it, and no operator has confirmed it since. */
  isUnconfirmed(key: string): Promise<boolean>;
  confirm(key: string): Promise<void>;
  isOperator(userId: number): boolean;
  /** For secrets that the plugin comes by while it runs, such as an account's tokens. */
  readonly vault: Vault;
  /**
   * Adds to the operator's secrets, which are removed from all logs, chats and prompts. Give those that keep changing
   * a `name`: they then replace the last of that name.
   */
  hideSecrets(secrets: string[], name?: string): void;
  /** Writes to the operators in private, at most once in ten minutes for each `kind`. */
  alertOperators(kind: string, text: Label): Promise<void>;
}

/** What there is before any data is opened. */
export type ChannelContext<Shape extends ConfigShape = ConfigShape> = Pick<
  Host<Shape>,
  "config" | "dataDir" | "log" | "fetch" | "proxyUrl" | "guard"
>;
