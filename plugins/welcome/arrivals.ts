// Who waits for a greeting, and when it is due. All of it is one bounded value for each chat.
import { type Chat, changeStored, DAY, type Erasure, isErased, MINUTE, SECOND, type Sender } from "skald-bot/plugin";
import type { Batch, Newcomer } from "./greeting.ts";

const MOST_NAMED = 50;
/** Someone who comes back is not greeted again while they are remembered. */
const REMEMBERED = { members: 300, ms: 30 * DAY };
/** People who are added together arrive within this. */
const GATHER = 2 * SECOND;
/** Each greeting within this time doubles the pause before the next. */
const BUSY = 10 * MINUTE;
const NOBODY: Batch = { named: [], unnamed: 0 };

interface Arrivals {
  waiting: Batch;
  dueAt?: number;
  /** The latest batch, for its timer to find again after a crash. */
  taken?: Batch & { dueAt: number };
  greetedAt: number[];
  known: Omit<Newcomer, "name">[];
}

function change<Result>(chat: Chat, revise: (arrivals: Arrivals) => Result | Promise<Result>): Promise<Result> {
  return changeStored(chat, "arrivals", { waiting: NOBODY, greetedAt: [], known: [] }, revise);
}

export function nextGreetingAt(greetedAt: number[], now: number): number {
  const recent = greetedAt.filter((at) => now - at < BUSY);
  return Math.max(now + GATHER, (recent.at(-1) ?? 0) + GATHER * 2 ** recent.length);
}

export function noteArrivals(chat: Chat, members: Sender[]): Promise<void> {
  return change(chat, async (arrivals) => {
    const at = Date.now();
    const known = arrivals.known.filter((one) => at - one.at < REMEMBERED.ms);
    const fresh = members.filter(({ id }) => !known.some(({ memberId }) => memberId === id));
    if (!fresh.length) return;
    const { named, unnamed } = arrivals.waiting;
    const added = fresh.slice(0, MOST_NAMED - named.length).map(({ id, name }) => ({ memberId: id, name, at }));
    arrivals.waiting = { named: [...named, ...added], unnamed: unnamed + fresh.length - added.length };
    arrivals.known = [...known, ...added.map(({ memberId }) => ({ memberId, at }))].slice(-REMEMBERED.members);
    // A timer that is long overdue was paused, as while the chat was barred.
    if (arrivals.dueAt && at - arrivals.dueAt < MINUTE) return;
    arrivals.dueAt = nextGreetingAt(arrivals.greetedAt, at);
    await chat.timers.set("greet", { at: arrivals.dueAt, data: null, urgent: true });
  });
}

/** Gives the same batch again to the same timer. */
export function takeBatch(chat: Chat, dueAt: number): Promise<Batch> {
  return change(chat, (arrivals) => {
    if (arrivals.taken?.dueAt === dueAt) return arrivals.taken;
    const now = Date.now();
    arrivals.taken = { ...arrivals.waiting, dueAt };
    arrivals.waiting = NOBODY;
    arrivals.dueAt = undefined;
    arrivals.greetedAt = [...arrivals.greetedAt.filter((at) => now - at < BUSY), now];
    return arrivals.taken;
  });
}

export async function eraseArrivals(erasure: Erasure, chat: Chat): Promise<void> {
  const stays = (one: Omit<Newcomer, "name">): boolean => !isErased(erasure, one);
  await change(chat, (arrivals) => {
    for (const batch of [arrivals.waiting, arrivals.taken]) if (batch) batch.named = batch.named.filter(stays);
    arrivals.known = arrivals.known.filter(stays);
  });
}
