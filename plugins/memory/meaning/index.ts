// Search by meaning, on vectors that a background timer makes. Whatever fails here, search by words goes on.
import { setImmediate as breathe, setTimeout } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import {
  type Chat,
  describeError,
  HOUR,
  MINUTE,
  type Scope,
  SECOND,
  type TimerOutcome,
  type TimerScope,
  Unavailable,
  withDeadline,
} from "skald-bot/plugin";
import { Breaker } from "../breaker.ts";
import { isOn, type MemoryHost } from "../config.ts";
import type { Db } from "../store/schema.ts";
import { type Shelf, VectorStore } from "../store/vectors.ts";
import { label } from "../texts.ts";
import { Backlog, progressOf } from "./backlog.ts";
import type { Embedder } from "./embedder.ts";
import { EmbeddingModel } from "./model.ts";

const TIMER = "vectors";
/** How long talk is gathered for a batch, and how long one step keeps the chat's background lane. */
const [GATHER, STEP] = [2 * SECOND, 10 * SECOND];
const RETRY = { first: 5 * SECOND, later: MINUTE, budget: HOUR };
const QUESTION_DEADLINE = 1500;
const NEAREST = 200;

/** Ids, best first, each with its closeness: 0 for an unrelated text, and 1 for the same. */
export type Alike = [id: number, closeness: number][];

export interface Sensed extends Partial<Record<Shelf, Alike>> {
  /** Why there is nothing. */
  missed?: string;
}

const timerIn = (delay: number) => ({ at: Date.now() + delay, data: null, background: true });

export class Meaning {
  readonly #model: EmbeddingModel;
  /** Apart, since an endpoint may be too slow for a question and still do for the backlog. */
  readonly #breakers: { questions: Breaker; backlog: Breaker };
  readonly #gathering = new LRUCache<number, true>({ ttl: GATHER, ttlAutopurge: true });

  constructor(
    private readonly host: MemoryHost,
    private readonly db: Db,
    readonly embedder: Embedder,
  ) {
    this.#model = new EmbeddingModel(embedder);
    const alert = (cause: string): void => {
      const text = label((words) => words.embeddingsDown(cause));
      host.alertOperators("embeddings", text).catch((err: unknown) => host.log.warn({ err }, "could not alert"));
    };
    this.#breakers = { questions: new Breaker(alert), backlog: new Breaker(alert) };
  }

  /** The model is the operator's, so a group that must cost the operator nothing has none. */
  #serves(chat: Chat): boolean {
    return chat.sponsored && isOn(chat);
  }

  /** Loads the model, and sets to work on the chats that have no vectors of it. */
  async start(signal: AbortSignal): Promise<void> {
    await this.embedder.prepare?.({});
    for (const id of await this.host.chatIds()) {
      const chat = await this.host.chat(id);
      const isBehind = (await progressOf(chat))?.model !== this.embedder.name;
      if (isBehind && (await chat.history.list({ limit: 1 })).length) await this.changed(chat);
      await breathe(undefined, { signal });
    }
  }

  /** A memory, a document or the words of a message are new. */
  async changed(chat: Chat): Promise<void> {
    if (this.#serves(chat)) await chat.timers.set(TIMER, timerIn(0));
  }

  /** There may be new talk. A timer that is set stays as it is, or steady talk would put it off for ever. */
  heard(chat: Chat): Promise<void> | undefined {
    if (this.#gathering.has(chat.id) || !this.#serves(chat)) return undefined;
    this.#gathering.set(chat.id, true);
    return chat.timers.list().then(async (timers) => {
      if (!timers.some(({ key, at }) => key === TIMER && at)) await chat.timers.set(TIMER, timerIn(GATHER));
    });
  }

  /** A download must not keep the background lanes, which other work needs too. */
  #isReady(): Promise<boolean> | true {
    const loaded = this.embedder.prepare?.({}).then(() => true);
    return loaded ? Promise.race([loaded, setTimeout(STEP, false, { ref: false })]) : true;
  }

  async step({ chat, signal }: Pick<TimerScope, "chat" | "signal">): Promise<TimerOutcome> {
    const breaker = this.#breakers.backlog;
    if (!this.#serves(chat)) return {};
    if (breaker.isPaused) return { next: timerIn(RETRY.later) };
    try {
      if (!(await this.#isReady())) return { next: timerIn(RETRY.first) };
      const hasMore = await new Backlog(this.db, chat, this.#model, signal).work(Date.now() + STEP);
      breaker.reset();
      // What was heard during this step set no timer.
      return hasMore || this.#gathering.has(chat.id) ? { next: timerIn(hasMore ? 0 : GATHER) } : {};
    } catch (err) {
      signal.throwIfAborted();
      if (err instanceof Unavailable) return { next: timerIn(RETRY.budget) };
      this.host.log.warn({ chat: chat.id, err }, "could not make vectors");
      breaker.failed(err);
      return { next: timerIn(RETRY.first) };
    }
  }

  /** What is close to a text on each shelf. Never slow. */
  async search({ chat, signal }: Pick<Scope, "chat" | "signal">, text: string, shelves: Shelf[]): Promise<Sensed> {
    const breaker = this.#breakers.questions;
    const progress = this.#serves(chat) ? await progressOf(chat) : undefined;
    const question = text.replace(/@\w+bot\b/gi, "").trim();
    if (progress?.model !== this.embedder.name || !question) return {};
    const stocked: [Shelf, VectorStore][] = [];
    for (const shelf of shelves) {
      const store = new VectorStore(this.db, chat.id, shelf);
      if ((await store.first(1)).length) stocked.push([shelf, store]);
    }
    if (!stocked.length) return {};
    if (breaker.isPaused) return { missed: breaker.lastError?.cause };
    try {
      const embed = (bounded: AbortSignal) => this.#model.question(chat, question, bounded);
      const { vector, closenessOf } = await withDeadline(QUESTION_DEADLINE, signal, embed);
      breaker.reset();
      const sensed: Sensed = {};
      for (const [shelf, store] of vector.length === progress.dimension ? stocked : []) {
        sensed[shelf] = (await store.nearest(vector, NEAREST)).map(([id, cosine]) => [id, closenessOf(cosine)]);
      }
      return sensed;
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof Unavailable)) breaker.failed(error);
      return { missed: describeError(error) };
    }
  }
}
