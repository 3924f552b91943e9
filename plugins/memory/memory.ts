import type { Chat } from "skald-bot/plugin";
import type { SkillsApi } from "../skills/api.ts";
import type { Backend } from "./backend.ts";
import { type MemoryHost, memorySwitch } from "./config.ts";
import { MessageIndex } from "./search/message-index.ts";
import { FactStore } from "./store/facts.ts";
import { ResourceStore } from "./store/resources.ts";
import { ResultStore } from "./store/results.ts";
import type { Db, Tables } from "./store/schema.ts";

export const isOn = (chat: Chat): boolean => chat.setting(memorySwitch);

/** What the plugin's parts share. */
export class Memory {
  readonly db: Db;
  readonly messages: MessageIndex;
  server: Backend | undefined;

  constructor(
    readonly host: MemoryHost,
    /** Aborts at shutdown. */
    readonly stopping: AbortSignal,
  ) {
    this.db = host.database<Tables>();
    this.messages = new MessageIndex(stopping);
  }

  get skills(): SkillsApi | undefined {
    return this.host.plugin<SkillsApi>("skills");
  }

  /** The server works on the operator's keys, so a group that must cost the operator nothing has none. */
  backend(chat: Chat): Backend | undefined {
    return chat.sponsored ? this.server : undefined;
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
