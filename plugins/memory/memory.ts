import type { Chat } from "skald-bot/plugin";
import type { SkillsApi } from "../skills/api.ts";
import type { SummaryReader } from "./api.ts";
import type { Backend } from "./backend.ts";
import type { MemoryHost } from "./config.ts";
import { Meaning } from "./meaning/index.ts";
import { embedderOf } from "./meaning/setup.ts";
import { MessageIndex } from "./search/message-index.ts";
import { FactStore } from "./store/facts.ts";
import { ResourceStore } from "./store/resources.ts";
import { ResultStore } from "./store/results.ts";
import type { Db, Tables } from "./store/schema.ts";

/** What the plugin's parts share. */
export class Memory {
  readonly db: Db;
  readonly messages: MessageIndex;
  readonly meaning: Meaning | undefined;
  readonly readers = new Set<SummaryReader>();
  server: Backend | undefined;

  constructor(
    readonly host: MemoryHost,
    /** Aborts at shutdown. */
    readonly stopping: AbortSignal,
  ) {
    this.db = host.database<Tables>();
    this.messages = new MessageIndex(stopping);
    const embedder = embedderOf(host, stopping);
    this.meaning = embedder && new Meaning(host, this.db, embedder);
  }

  get skills(): SkillsApi | undefined {
    return this.host.plugin<SkillsApi>("skills");
  }

  /** The server works on the operator's keys, so a group that must cost the operator nothing has none. */
  backend(chat: Chat): Backend | undefined {
    return chat.sponsored ? this.server : undefined;
  }

  /** Some memory or resource of the chat's has changed. */
  async changed(chat: Chat): Promise<void> {
    this.backend(chat)?.changed(chat);
    await this.meaning?.changed(chat);
  }

  /** Takes the chat's lock, without waiting out a server that hangs. */
  exclusively<Result>(chat: Chat, signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    this.server?.makeWay(chat);
    return chat.exclusively(signal, work);
  }

  facts(chat: Chat): FactStore {
    return new FactStore(this.db, chat);
  }

  resources(chat: Chat): ResourceStore {
    return new ResourceStore(this.db, chat);
  }

  results(chat: Chat): ResultStore {
    return new ResultStore(this.db, chat.id);
  }
}
