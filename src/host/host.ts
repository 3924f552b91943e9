import { resolve } from "node:path";
import type { Kysely } from "kysely";
import type { Host, Plugin } from "../api/contract.ts";
import { isAllowed } from "../chats/access.ts";
import { alert } from "../chats/operators.ts";
import type { Parts } from "../chats/parts.ts";
import { Place } from "../chats/place.ts";
import { describeError, SetupError } from "../lib/errors.ts";
import { labelIn } from "../lib/text/locale.ts";
import { chatFor } from "./chat.ts";

export function hostFor(runtime: Parts, { name, config: keys = {} }: Plugin): Host {
  const { config, store, registry, channel } = runtime;
  return {
    config: Object.fromEntries(Object.entries(config).filter(([key]) => key in keys)),
    dataDir: resolve(config.DATA_DIR),
    privatePaths: runtime.privatePaths,
    installationId: runtime.installationId,
    log: runtime.log.child({ plugin: name }),
    fetch: runtime.fetch,
    proxyUrl: runtime.proxyUrl,
    guard: runtime.guard,
    database: <Tables>() => store.db as Kysely<unknown> as Kysely<Tables>,
    chat: async (id, threadId = 0) => chatFor(new Place(runtime, await store.chats.at(id), threadId), name),
    async chatIds() {
      const served = (await store.chats.all()).filter((chat) => chat.kind !== "guest" && channel.serves(chat.id));
      return served.filter((chat) => isAllowed(chat, config)).map(({ id }) => id);
    },
    plugin: <Api>(other: string) => registry.parts("provides").find(({ owner }) => owner === other)?.item as Api,
    hideSecrets: (secrets) => runtime.redactor.add(...secrets),
    alertOperators: (kind, text) => alert(runtime, `${name} ${kind}`, labelIn(text, config.LOCALE)),
  };
}

/** Brings each plugin's tables up to date and collects what it contributes. */
export async function setUpPlugins(runtime: Parts, plugins: readonly Plugin[]): Promise<void> {
  for (const plugin of plugins) {
    try {
      if (plugin.migrations) await runtime.store.migrate(plugin.name, plugin.migrations);
      runtime.registry.add(plugin.name, await plugin.setup(hostFor(runtime, plugin)));
    } catch (error) {
      throw error instanceof SetupError
        ? error
        : new SetupError(`Plugin ${plugin.name} could not be set up: ${describeError(error)}`);
    }
  }
}
