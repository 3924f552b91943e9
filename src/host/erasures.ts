import type { Erasure } from "../api/history.ts";
import type { Conversation, Conversations } from "../chats/conversation.ts";
import { coreSetting } from "../chats/settings.ts";
import { KeyedQueue } from "../lib/keyed-queue.ts";
import type { Logger } from "../lib/log.ts";
import { breathe, DAY, HOUR } from "../lib/time.ts";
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
  log: Logger;
  /** The names of all plugins, running or not. */
  installed: readonly string[];
}

/** An erasure is stored first, and stays until the runtime and every plugin have each carried it out. */
export class Erasures {
  /** By plugin and chat: being carried out, or queued for that. */
  readonly #underWay = new Set<string>();
  /** Each plugin takes the erasures that nobody waits for one chat at a time, so that a slow one holds up no other. */
  readonly #backlog = new KeyedQueue();

  constructor(private readonly needs: ErasuresNeeds) {}

  /** Resolves once the history is erased. False if a plugin that keeps something has yet to follow. */
  async erase(conversation: Conversation, erasure: Erasure): Promise<boolean> {
    const { store, runner, installed } = this.needs;
    await this.#record(conversation, erasure);
    await this.#eraseHistory(conversation);
    const owners = await this.#ableOwners();
    const following = Promise.all(owners.map((owner) => this.#follow(conversation, owner))).finally(() =>
      store.scrub(),
    );
    const isAway = (await this.#known()).some((name) => installed.includes(name) && !owners.includes(name));
    return ((await runner.observe("onErase", following))?.every(Boolean) ?? false) && !isAway;
  }

  /** Carries out what a crash, a failure or a plugin's absence has left undone. It waits as long as `erase` does. */
  async catchUp(): Promise<void> {
    const { store, registry, conversations, runner } = this.needs;
    const erasers = registry.current.parts("onErase").map(({ owner }) => owner);
    const known = await this.#known();
    if (erasers.some((name) => !known.includes(name)))
      await store.meta.set(KNOWN_ERASERS, [...new Set([...known, ...erasers])].join());
    const owners = await this.#ableOwners();
    const following: Promise<unknown>[] = [];
    for (const chatId of await store.erasures.chatsOwedBy([CORE_OWNER, ...owners])) {
      await breathe();
      const conversation = await conversations.find(chatId);
      if (!conversation) continue;
      await this.#eraseHistory(conversation);
      following.push(Promise.all(owners.map((owner) => this.#followInTurn(conversation, owner))));
    }
    if (following.length)
      await runner.observe(
        "onErase",
        Promise.all(following).finally(() => store.scrub()),
      );
  }

  /** Erases what is older than the shorter of each group's and the operator's limit. */
  async applyRetention(): Promise<void> {
    for (const conversation of await this.needs.conversations.all()) {
      const { record, config, chatId } = conversation;
      const limits = [coreSetting(record, config, "retention"), config.HISTORY_RETENTION_DAYS];
      const before = Date.now() - Math.min(...limits.filter((days) => days > 0)) * DAY;
      if (before > 0 && (await this.needs.store.history.hasEntryBefore(chatId, before)))
        await this.#record(conversation, { before });
      await breathe();
    }
    await this.catchUp();
  }

  async #known(): Promise<string[]> {
    return (await this.needs.store.meta.get(KNOWN_ERASERS))?.split(",") ?? [];
  }

  /** One that has had an `onErase` and runs without it, perhaps for want of a key, still has what it kept. */
  async #ableOwners(): Promise<string[]> {
    const [catalog, known] = [this.needs.registry.current, await this.#known()];
    return catalog.owners.filter(
      (name) => !known.includes(name) || catalog.parts("onErase").some(({ owner }) => owner === name),
    );
  }

  async #record({ chatId }: Conversation, erasure: Erasure): Promise<void> {
    const { store, installed } = this.needs;
    const owners = [...new Set([CORE_OWNER, ...installed, ...(await this.#known())])];
    await store.durably(async ({ erasures, history }) =>
      erasures.add(chatId, owners, erasure, await history.newestId(chatId)),
    );
  }

  /** Plugins go by what is left of the history, so this comes first. */
  async #eraseHistory({ record, chatId }: Conversation): Promise<void> {
    const { store } = this.needs;
    for (const { id, erasure, upTo } of await store.erasures.owed(chatId, CORE_OWNER)) {
      await store.history.erase(record, erasure, upTo);
      // A trace may quote what was recalled.
      await store.traces.erase(chatId, erasure.before);
      await store.erasures.acknowledge(id);
    }
  }

  async #followInTurn(conversation: Conversation, owner: string): Promise<void> {
    const name = `${owner} ${conversation.chatId}`;
    if (this.#underWay.has(name)) return;
    this.#underWay.add(name);
    await this.#backlog
      .run(owner, new AbortController().signal, () => breathe().then(() => this.#follow(conversation, owner)))
      .catch((err: unknown) =>
        this.needs.log.warn({ plugin: owner, chat: conversation.chatId, err }, "an erasure is still owed"),
      )
      .finally(() => this.#underWay.delete(name));
  }

  #follow(conversation: Conversation, owner: string): Promise<boolean> {
    const { store, registry, runner, handles } = this.needs;
    const { chatId } = conversation;
    return store.locks.hold(`erasing ${owner} ${chatId}`, AbortSignal.timeout(HOUR), async () => {
      const owed = await store.erasures.owed(chatId, owner);
      // A later erasure may still be on its way through the history.
      if (owed.length) await this.#eraseHistory(conversation);
      for (const { id, erasure } of owed) {
        const catalog = registry.current;
        const hook = catalog.parts("onErase").find((part) => part.owner === owner)?.item;
        const call = () => hook?.(erasure, handles.chat(conversation, owner, { background: true }));
        if (!catalog.owners.includes(owner) || !(await runner.notify("onErase", owner, call))) return false;
        await store.erasures.acknowledge(id);
      }
      return true;
    });
  }
}
