// What is found by meaning, by the embeddings and by OpenViking together.
import type { HistoryEntry, Turn } from "skald-bot/plugin";
import type { Alike } from "./meaning/index.ts";
import type { Memory } from "./memory.ts";
import type { Likeness } from "./search/features.ts";
import { merged, type Scored } from "./search/matches.ts";
import type { Fact } from "./store/facts.ts";
import type { Passage } from "./store/resources.ts";
import type { Shelf } from "./store/vectors.ts";
import { texts } from "./texts.ts";

/** Shown for its meaning alone is what is so close, or so much closer than the first that is left out. */
const [CLOSE, STANDS_OUT] = [0.4, 0.22];
const MOST = 8;
/** So that a small lead is not made much of. */
const LEAST_SPREAD = 0.1;

export interface Wanted {
  facts?: boolean;
  passages?: boolean;
  talk?: "topic" | "chat";
  /** What the embeddings get in place of the text. */
  gist?: string;
}

export interface Found {
  facts: Scored<Fact>[];
  passages: Scored<Passage>[];
  /** Those that are close enough to show. */
  messages: Scored<HistoryEntry>[];
  /** Of many more, for the ranking. */
  likeness: Likeness;
}

function closest(alike: Alike = []): Map<number, number> {
  const least = Math.min(CLOSE, Math.max(0, alike[MOST]?.[1] ?? 0) + STANDS_OUT);
  return new Map(alike.slice(0, MOST).filter(([, closeness]) => closeness >= least));
}

async function scored<Item extends { id: number }>(
  scores: Map<number, number>,
  source: { get(ids: number[]): Promise<Item[]> },
): Promise<Scored<Item>[]> {
  const items = await source.get([...scores.keys()]);
  return items.map((item) => ({ item, score: scores.get(item.id) ?? 0 })).sort((a, b) => b.score - a.score);
}

/** 1 for the best, and 0 for the last. */
function shares(alike: Alike): Map<number, number> {
  const [best, last] = [alike[0]?.[1] ?? 0, alike.at(-1)?.[1] ?? 0];
  const floor = Math.max(0, Math.min(last, best - LEAST_SPREAD));
  const spread = Math.max(best - floor, LEAST_SPREAD);
  return new Map(alike.flatMap(([id, closeness]) => (closeness > floor ? [[id, (closeness - floor) / spread]] : [])));
}

export async function byMeaning(memory: Memory, turn: Turn, text: string, wanted: Wanted): Promise<Found> {
  const { chat } = turn;
  const words = texts[chat.locale];
  const shelves = [wanted.facts && "facts", wanted.passages && "passages", wanted.talk && "messages"] as const;
  const [own, theirs] = await Promise.all([
    memory.meaning?.search(
      turn,
      wanted.gist ?? text,
      shelves.filter((shelf): shelf is Shelf & typeof shelf => !!shelf),
    ),
    memory.backend(chat)?.recall(turn, text, wanted),
  ]);
  if (own?.missed) turn.note(words.withoutEmbeddings(own.missed));
  if (theirs?.missed) turn.note(words.withoutViking(theirs.missed));
  const server = theirs?.messages ?? [];
  const best = Math.max(...server.map(({ score }) => score));
  return {
    facts: merged(await scored(closest(own?.facts), memory.facts(chat)), theirs?.facts ?? []),
    passages: await scored(closest(own?.passages), memory.resources(chat)),
    messages: merged(await scored(closest(own?.messages), chat.history), server),
    likeness: {
      meaning: own?.messages && shares(own.messages),
      server: new Map(server.map(({ item, score }) => [item.id, score / best])),
    },
  };
}
