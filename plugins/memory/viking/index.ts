import { type Chat, clip, describeError, type Scope, Unavailable, withDeadline } from "skald-bot/plugin";
import type { Backend, ByMeaning } from "../backend.ts";
import { Breaker } from "../breaker.ts";
import type { Digest, Digested } from "../digest.ts";
import type { Memory } from "../memory.ts";
import { Ledger } from "../store/ledger.ts";
import type { Excerpt, Resource } from "../store/resources.ts";
import { label } from "../texts.ts";
import { Accounts } from "./accounts.ts";
import type { Client } from "./client.ts";
import { commit } from "./commit.ts";
import { Courier } from "./courier.ts";
import { excerptsHit, factsHit, messagesHit } from "./hits.ts";
import { BUNDLES, DOCUMENTS, FACT_FOLDERS, TALK, topicFolder, versionOf } from "./layout.ts";

const SEARCH_DEADLINE = 1500;
const QUERY_CHARS = 1000;
const BUNDLE_DEPTH = 8;

export class Viking implements Backend {
  readonly accounts: Accounts;
  readonly courier: Courier;
  /** Apart, since a server may take writes and still hang on searches. */
  readonly breakers: { search: Breaker; sync: Breaker };

  constructor(
    private readonly memory: Memory,
    url: string,
  ) {
    const { host } = memory;
    const alert = (cause: string): void => {
      const text = label((words) => words.vikingDown(cause));
      host.alertOperators("openviking", text).catch((err: unknown) => host.log.warn({ err }, "could not alert"));
    };
    this.breakers = { search: new Breaker(alert), sync: new Breaker(alert) };
    this.accounts = new Accounts(host, url);
    this.courier = new Courier(memory, this.accounts, this.breakers.sync);
  }

  changed(chat: Chat): void {
    this.courier.now(chat.id);
  }

  makeWay(chat: Chat): void {
    this.courier.makeWay(chat.id);
  }

  /** Gives what was found, or why nothing was. */
  async #search<Found>(
    { chat, signal }: Scope,
    work: (client: Client, ledger: Ledger) => Promise<Found>,
  ): Promise<{ found?: Found; missed?: string }> {
    const { search, sync } = this.breakers;
    if (search.isPaused) return { missed: search.lastError?.cause };
    const ledger = new Ledger(this.memory.db, chat.id);
    try {
      return await withDeadline(SEARCH_DEADLINE, signal, async (bounded) => {
        const client = await this.accounts.opened(chat, ledger, bounded);
        if (!client) {
          this.courier.now(chat.id);
          return { missed: sync.isPaused ? sync.lastError?.cause : undefined };
        }
        const found = await work(client, ledger);
        search.reset();
        return { found };
      });
    } catch (error) {
      signal.throwIfAborted();
      search.failed(error);
      return { missed: describeError(error) };
    }
  }

  #find(client: Client, text: string, targets: string[]): ReturnType<Client["find"]> {
    const { OPENVIKING_RECALL_LIMIT, OPENVIKING_RECALL_SCORE_THRESHOLD } = this.memory.host.config;
    const query = clip(text.replace(/@\w+bot\b/gi, "").trim(), QUERY_CHARS);
    return query
      ? client.find(query, targets, OPENVIKING_RECALL_LIMIT, OPENVIKING_RECALL_SCORE_THRESHOLD)
      : Promise.resolve([]);
  }

  async recall(scope: Scope, text: string, wanted: { facts?: boolean; talk?: "topic" | "chat" }): Promise<ByMeaning> {
    const { memory } = this;
    const { chat } = scope;
    const hasFacts = wanted.facts && (await memory.facts(chat).size()).count > 0;
    if (!hasFacts && !wanted.talk) return { facts: [], messages: [] };
    const { found, missed } = await this.#search(scope, async (client, ledger) => {
      const [notes, talk] = await Promise.all([
        hasFacts ? this.#find(client, text, FACT_FOLDERS) : [],
        wanted.talk ? this.#find(client, text, [wanted.talk === "chat" ? TALK : topicFolder(chat.threadId)]) : [],
      ]);
      return { facts: await factsHit(memory, chat, ledger, notes), messages: await messagesHit(chat, ledger, talk) };
    });
    return found ?? { facts: [], messages: [], missed };
  }

  async excerpts(scope: Scope, text: string): Promise<Excerpt[]> {
    const { found = [] } = await this.#search(scope, async (client) =>
      excerptsHit(this.memory, scope.chat, client, await this.#find(client, text, [DOCUMENTS, BUNDLES])),
    );
    return found;
  }

  async #open({ chat, signal }: Scope): Promise<Client> {
    const ledger = new Ledger(this.memory.db, chat.id);
    const opened = await this.accounts.opened(chat, ledger, signal);
    return opened ?? chat.exclusively(signal, () => this.accounts.open(chat, ledger, signal));
  }

  async readBundle(scope: Scope, { id }: Resource, path?: string): Promise<string> {
    const client = await this.#open(scope);
    const entries = await client.tree(`${BUNDLES}/${id}`, BUNDLE_DEPTH);
    const paths = entries.filter(({ isDir }) => !isDir).map(({ rel_path }) => rel_path);
    if (!path) return paths.join("\n") || "It has not been imported yet.";
    if (path.split(/[/\\]/).includes("..")) throw new Error("a path must stay inside the resource.");
    return client.read(`${BUNDLES}/${id}/${path}`);
  }

  async summarise(scope: Scope, digest: Digest): Promise<Digested | undefined> {
    const { chat, signal } = scope;
    const { host, db } = this.memory;
    if (this.breakers.sync.isPaused || !(await chat.model.hasBudget())) return undefined;
    try {
      // Its deadline is short, where a commit's calls would each wait long on a server that hangs.
      await this.accounts.root(signal).health();
      const digested = await commit(await this.#open(scope), scope, digest, host.config.MEMORY_AUTO_CAPTURE);
      // Those that do not make it into our record are then deleted there.
      for (const { uri, content } of digested.facts)
        if (uri) await new Ledger(db, chat.id).setCopy(uri, versionOf(content));
      return digested.text ? digested : undefined;
    } catch (err) {
      signal.throwIfAborted();
      if (err instanceof Unavailable) return undefined;
      host.log.warn({ chat: chat.id, err }, "OpenViking wrote no summary");
      this.breakers.sync.failed(err);
      return undefined;
    }
  }
}
