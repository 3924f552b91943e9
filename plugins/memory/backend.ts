import type { Chat, HistoryEntry, Scope } from "skald-bot/plugin";
import type { Digest, Digested } from "./digest.ts";
import type { Scored } from "./search/matches.ts";
import type { Fact } from "./store/facts.ts";
import type { Excerpt, Resource } from "./store/resources.ts";

export interface ByMeaning {
  facts: Scored<Fact>[];
  messages: Scored<HistoryEntry>[];
  /** Why the server gave nothing. */
  missed?: string;
}

/** A server that adds to the embedded store. What it finds has been checked against our record. */
export interface Backend {
  /** Some memory or resource of the chat's has changed. */
  changed(chat: Chat): void;
  /** Soon cuts short any sending that holds the chat's lock. */
  makeWay(chat: Chat): void;
  /** Never slow, and empty when the server is down. */
  recall(scope: Scope, text: string, wanted: { facts?: boolean; talk?: "topic" | "chat" }): Promise<ByMeaning>;
  /** Likewise. */
  excerpts(scope: Scope, text: string): Promise<Excerpt[]>;
  /** A file of a bundle, or without a path, the list of its files. */
  readBundle(scope: Scope, resource: Resource, path?: string): Promise<string>;
  /** Summarises in our model's place. Undefined if it cannot. */
  summarise(scope: Scope, digest: Digest): Promise<Digested | undefined>;
}
