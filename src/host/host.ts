import { resolve } from "node:path";
import type { Kysely } from "kysely";
import type { ChannelContext, Host, Plugin } from "../api/contract.ts";
import { isOperatorId } from "../chats/access.ts";
import type { Alerts } from "../chats/alerts.ts";
import type { Conversations } from "../chats/conversation.ts";
import type { LiveConfig } from "../config/live.ts";
import { unconfirmed } from "../config/openmim.ts";
import { type Config, yieldedKey } from "../config/schema.ts";
import type { Logger } from "../lib/log.ts";
import type { MasterKey } from "../lib/master-key.ts";
import type { Fetch } from "../lib/net/fetch.ts";
import type { AddressGuard } from "../lib/net/guard.ts";
import type { OnRequest } from "../lib/on-request/types.ts";
import type { Redactor } from "../lib/redactor.ts";
import type { Store } from "../store/index.ts";
import { vaultOf } from "../store/vault.ts";
import type { Handles } from "./handles.ts";
import type { Registry } from "./registry.ts";

/** What there is before any data is opened. */
export interface Surroundings {
  log: Logger;
  /** Knows the operator's secrets. A conversation's own also knows its chat's. */
  redactor: Redactor;
  fetch: Fetch;
  guard: AddressGuard;
  proxyUrl: string | undefined;
  proxyFor(url: string): string | undefined;
  privatePaths: string[];
  onRequest: OnRequest;
}

export interface HostNeeds extends Surroundings {
  installationId: string;
  config: LiveConfig;
  store: Store;
  masterKey: MasterKey;
  conversations: Conversations;
  alerts: Alerts;
  handles: Handles;
  registry: Registry;
}

export function ownKeysOf({ config: keys = {} }: Plugin, config: Config): Record<string, unknown> {
  const values: Record<string, unknown> = config;
  const held = Object.keys(keys).map((key) => [key, yieldedKey(key) in values ? yieldedKey(key) : key] as const);
  return Object.fromEntries(held.filter(([, name]) => name in values).map(([key, name]) => [key, values[name]]));
}

export function channelContextFor(
  { log, fetch, proxyUrl, guard }: Surroundings,
  plugin: Plugin,
  config: Config,
): ChannelContext {
  const dataDir = resolve(config.DATA_DIR);
  return {
    config: ownKeysOf(plugin, config),
    dataDir,
    log: log.child({ plugin: plugin.name }),
    fetch,
    proxyUrl,
    guard,
  };
}

export function hostFor(needs: HostNeeds, plugin: Plugin, config: Config): Host {
  const { store, conversations, handles, registry } = needs;
  const { name } = plugin;
  return {
    ...channelContextFor(needs, plugin, config),
    privatePaths: needs.privatePaths,
    proxyFor: needs.proxyFor,
    onRequest: needs.onRequest,
    installationId: needs.installationId,
    database: <Tables>() => store.db as Kysely<unknown> as Kysely<Tables>,
    chat: async (id, threadId) => handles.chat(await conversations.at(id, threadId), name, { background: true }),
    chatIds: async () =>
      (await conversations.reachable())
        .filter(({ kind, allowed }) => allowed && kind !== "guest")
        .map(({ chatId }) => chatId),
    plugin: <Api>(other: string) =>
      (registry.coming?.find(({ owner }) => owner === other)?.item.provides ??
        registry.current.parts("provides").find(({ owner }) => owner === other)?.item) as Api,
    isUnconfirmed: async (key) => (await store.meta.get(unconfirmed(key))) !== undefined,
    confirm: (key) => store.meta.delete(unconfirmed(key)),
    isOperator: (id) => isOperatorId(id, needs.config.current),
    vault: vaultOf(needs, name),
    hideSecrets: (secrets, slot) =>
      slot === undefined ? needs.redactor.add(...secrets) : needs.redactor.replace(`${name} ${slot}`, secrets),
    alertOperators: (kind, text) => needs.alerts.alert(`${name} ${kind}`, text),
  };
}
