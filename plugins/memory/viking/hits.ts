// What OpenViking found, as our record has it. A hit on something deleted or changed since is dropped.
import { type Chat, clip, type HistoryEntry } from "skald-bot/plugin";
import type { Memory } from "../memory.ts";
import type { Scored } from "../search/matches.ts";
import type { Fact } from "../store/facts.ts";
import type { Ledger } from "../store/ledger.ts";
import type { Excerpt } from "../store/resources.ts";
import { filled } from "./chunks.ts";
import type { Client } from "./client.ts";
import { factCopy } from "./copies.ts";
import { BUNDLES, DOCUMENTS, numberOf, versionOf } from "./layout.ts";

const EXCERPT_CHARS = 1000;

type Hits = { uri: string; score: number }[];

export async function factsHit(memory: Memory, chat: Chat, ledger: Ledger, hits: Hits): Promise<Scored<Fact>[]> {
  const store = memory.facts(chat);
  const found: Scored<Fact>[] = [];
  for (const { uri, score } of hits) {
    const item = (await store.at(uri)) ?? (await store.get([numberOf(uri)]))[0];
    const [ownUri, copy] = item ? factCopy(item) : [];
    if (item && ownUri === uri && copy?.version === (await ledger.versionAt(uri))) found.push({ item, score });
  }
  return found;
}

export async function messagesHit(chat: Chat, ledger: Ledger, hits: Hits): Promise<Scored<HistoryEntry>[]> {
  const scores = new Map(hits.map(({ uri, score }) => [numberOf(uri), score]));
  return (await filled(chat, await ledger.chunks([...scores.keys()])))
    .filter(({ text, version }) => version === versionOf(text))
    .flatMap(({ id, entries }) => entries.map((item) => ({ item, score: scores.get(id) ?? 0 })));
}

export async function excerptsHit(memory: Memory, chat: Chat, client: Client, hits: Hits): Promise<Excerpt[]> {
  const store = memory.resources(chat);
  const resources = await store.list();
  const excerpts = hits.map(async ({ uri }): Promise<Excerpt[]> => {
    const resource = resources.find(({ id, bundle }) => uri.startsWith(`${bundle ? BUNDLES : DOCUMENTS}/${id}/`));
    if (!resource) return [];
    if (!resource.bundle) {
      return (await store.get([numberOf(uri)])).map(({ position, text }) => ({ resource, at: { position }, text }));
    }
    const path = uri.slice(`${BUNDLES}/${resource.id}/`.length);
    return [{ resource, at: { path }, text: clip(await client.read(uri), EXCERPT_CHARS) }];
  });
  return (await Promise.all(excerpts)).flat();
}
