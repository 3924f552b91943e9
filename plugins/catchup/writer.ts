// Turns pieces into one note: from the store if it can, else by one model call, and once calls have ended, without.
import { type Chat, Declined, type Logger, Unavailable, withDeadline } from "skald-bot/plugin";
import { Gaps } from "./gaps.ts";
import { idsIn, inputOf, isLine, keyOf, type Note, noteOn, type Piece, pointsIn } from "./notes.ts";
import { readPoints, requestFor, thinned } from "./points.ts";
import type { Stretch, Summaries, Summary } from "./store.ts";
import { linesOf, total } from "./talk.ts";

/** What is left of the window for the instructions and the answer. */
const SPARE_TOKENS = 1000;
const REQUEST_TOKENS = { least: 500, most: 7000 };
const MAX_NOTE_TOKENS = 1000;

export interface Reading {
  chat: Chat;
  summaries: Summaries;
  signal: AbortSignal;
  log: Logger;
  /** When calls end, in epoch milliseconds. */
  until: number;
  /** The most that it may send to the model. */
  maxTokens: number;
}

/** Why no more calls were made. */
export type Halt = { why: "time" | "size" | "failure" | "changed" } | { why: "unavailable"; message: string };

/** What a summary was to rest on has been erased or edited meanwhile. */
export class Outdated extends Error {}

export class Writer {
  readonly requestTokens: number;
  readonly noteTokens: number;
  halt: Halt | undefined;
  gaps: Gaps = new Gaps();
  #sent = 0;

  constructor(private readonly reading: Reading) {
    const room = reading.chat.model.windowTokens - SPARE_TOKENS;
    this.requestTokens = Math.min(Math.max(room, REQUEST_TOKENS.least), REQUEST_TOKENS.most);
    // At least three fit in a request, so each level of merges is smaller than the one below.
    this.noteTokens = Math.min(Math.floor(this.requestTokens / 3), MAX_NOTE_TOKENS);
  }

  get partChars(): number {
    return Math.floor(this.requestTokens / 4);
  }

  /** Runs `work` while nobody else in the chat pays for a summary. It may then find theirs. */
  alone<Result>(work: () => Promise<Result>): Promise<Result> {
    const { chat, signal } = this.reading;
    return this.halt ? work() : chat.exclusively(signal, work);
  }

  async stored(pieces: Piece[]): Promise<Note | undefined> {
    const key = keyOf(pieces);
    const points = await this.reading.summaries.find(key);
    return points && this.#note(pieces, key, points);
  }

  /** Call it within `alone`. */
  async write(pieces: Piece[], stretch?: Stretch): Promise<Note> {
    const known = await this.stored(pieces);
    if (known) return known;
    const points = await this.#ask(pieces);
    if (!points) {
      this.gaps.addUnread(pieces);
      return noteOn(pieces, this.noteTokens);
    }
    const key = keyOf(pieces);
    const note = this.#note(pieces, key, points);
    await this.#keep(pieces, { ...note, key, stretch, points });
    return note;
  }

  #note(pieces: Piece[], source: string, points: Summary["points"]): Note {
    if (points === "declined") this.gaps.addDeclined(pieces);
    const own = points === "declined" ? undefined : points.map((point) => ({ ...point, source }));
    return noteOn(pieces, this.noteTokens, own);
  }

  async #ask(pieces: Piece[]): Promise<Summary["points"] | undefined> {
    const { chat, signal, until, maxTokens, log } = this.reading;
    if (this.#sent + total(pieces) > maxTokens) this.halt ??= { why: "size" };
    if (Date.now() >= until) this.halt ??= { why: "time" };
    if (this.halt) return undefined;
    await this.#check(pieces);
    this.#sent += total(pieces);
    const request = requestFor(inputOf(pieces, chat.timezone), chat.locale);
    try {
      const answer = await withDeadline(until - Date.now(), signal, (signal) => chat.model.ask({ ...request, signal }));
      if (!answer.text.trim()) throw new Error("the model wrote no summary");
      return thinned(readPoints(answer, idsIn(pieces)), this.noteTokens);
    } catch (err) {
      signal.throwIfAborted();
      if (err instanceof Declined) return "declined";
      if (err instanceof Unavailable) this.halt = { why: "unavailable", message: err.message };
      else this.halt = { why: Date.now() >= until ? "time" : "failure" };
      if (this.halt.why === "failure") log.warn({ chat: chat.id, err }, "could not summarise talk");
      return undefined;
    }
  }

  /** An erasure takes the history first and the summaries after, so either it finds this one or the last check fails. */
  async #keep(pieces: Piece[], summary: Summary): Promise<void> {
    const { summaries } = this.reading;
    await this.#check(pieces);
    await summaries.add(summary);
    await this.#check(pieces).catch(async (error: unknown) => {
      await summaries.remove(summary.key);
      throw error;
    });
  }

  async #check(pieces: Piece[]): Promise<void> {
    const { chat, summaries } = this.reading;
    const lines = pieces.filter(isLine);
    const entries = await chat.history.get(lines.map(({ id }) => id));
    const present = new Set(entries.flatMap((entry) => linesOf(entry, this.partChars)).map(({ text }) => text));
    const sources = [...new Set(pointsIn(pieces).map(({ source }) => source))];
    if (lines.some(({ text }) => !present.has(text)) || (await summaries.among(sources)).size < sources.length)
      throw new Outdated();
  }
}
