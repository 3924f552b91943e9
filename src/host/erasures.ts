import type { Erasure } from "../api/history.ts";
import type { Conversation, Conversations } from "../chats/conversation.ts";
import { coreSetting } from "../chats/settings.ts";
import { DAY, HOUR } from "../lib/time.ts";
import type { Store } from "../store/index.ts";
import { CORE_OWNER } from "../store/index.ts";
import type { Handles } from "./handles.ts";
import type { HookRunner } from "./hook-runner.ts";
import type { Registry } from "./registry.ts";

/** The plugins that have ever had an `onErase` here, since one may be back after a time out of `PLUGINS`. */
const KNOWN_ERASERS = "erasers";

export interface ErasuresNeeds {
  store: Store;
  conversations: Conversations;
  registry: Registry;
  runner: HookRunner;
  handles: Handles;
  /** The names of all plugins, running or not. */
  installed: readonly string[];
}

/** An erasure is stored first, and stays until the runtime and every plugin have each carried it out. */
export class Erasures {
  /** By plugin and chat. */
  readonly #underWay = new Set<string>();

  constructor(private readonly needs: ErasuresNeeds) {}

  /** Resolves once the history is erased. False if a running plugin has yet to follow. */
  async erase(conversation: Conversation, erasure: Erasure): Promise<boolean> {
    const { store, installed } = this.needs;
    const { chatId } = conversation;
    const owners = new Set([CORE_OWNER, ...installed, ...(await this.#known())]);
    await store.durably(async ({ erasures, history }) =>
      erasures.add(chatId, [...owners], erasure, await history.newestId(chatId)),
    );
    return this.#carryOut(conversation);
  }

  /** Carries out what a crash, a failure or a plugin's absence has left undone. */
  async catchUp(): Promise<void> {
    const { store, registry, conversations } = this.needs;
    const erasers = registry.current.parts("onErase").map(({ owner }) => owner);
    const known = await this.#known();
    if (erasers.some((name) => !known.includes(name)))
      await store.meta.set(KNOWN_ERASERS, [...new Set([...known, ...erasers])].join());
    for (const chatId of await store.erasures.chatsOwedBy([CORE_OWNER, ...registry.current.owners])) {
      const conversation = await conversations.find(chatId);
      if (conversation) await this.#carryOut(conversation, { skipBusy: true });
    }
  }

  /** Erases what is older than the shorter of each group's and the operator's limit. */
  async applyRetention(): Promise<void> {
    for (const conversation of await this.needs.conversations.all()) {
      const { record, config, chatId } = conversation;
      const limits = [coreSetting(record, config, "retention"), config.HISTORY_RETENTION_DAYS];
      const before = Date.now() - Math.min(...limits.filter((days) => days > 0)) * DAY;
      if (before > 0 && (await this.needs.store.history.hasEntryBefore(chatId, before)))
        await this.erase(conversation, { before });
    }
  }

  async #known(): Promise<string[]> {
    return (await this.needs.store.meta.get(KNOWN_ERASERS))?.split(",") ?? [];
  }

  async #carryOut(conversation: Conversation, { skipBusy = false } = {}): Promise<boolean> {
    const { store, registry, runner } = this.needs;
    const { record, chatId } = conversation;
    // Plugins go by what is left of the history, so that comes first.
    for (const { id, erasure, upTo } of await store.erasures.owed(chatId, CORE_OWNER)) {
      await store.history.erase(record, erasure, upTo);
      // A trace may quote what was recalled.
      await store.traces.erase(chatId, erasure.before);
      await store.erasures.acknowledge(id);
    }
    const owners = registry.current.owners.filter((owner) => !skipBusy || !this.#underWay.has(`${owner} ${chatId}`));
    const following = Promise.all(owners.map((owner) => this.#follow(conversation, owner))).finally(() =>
      store.scrub(),
    );
    return (await runner.observe("onErase", following))?.every(Boolean) ?? false;
  }

  async #follow(conversation: Conversation, owner: string): Promise<boolean> {
    const { store, registry, runner, handles } = this.needs;
    const hook = registry.current.parts("onErase").find((part) => part.owner === owner)?.item;
    const name = `${owner} ${conversation.chatId}`;
    return store.locks.hold(`erasing ${name}`, AbortSignal.timeout(HOUR), async () => {
      this.#underWay.add(name);
      try {
        for (const { id, erasure } of await store.erasures.owed(conversation.chatId, owner)) {
          const call = () => hook?.(erasure, handles.chat(conversation, owner, { background: true }));
          if (!(await runner.notify("onErase", owner, call))) return false;
          await store.erasures.acknowledge(id);
        }
        return true;
      } finally {
        this.#underWay.delete(name);
      }
    });
  }
}
