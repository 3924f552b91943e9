// The running summary of what has left a topic's window.
import { isDeepStrictEqual } from "node:util";
import { asData, type Chat, type Command, clip, Declined, MINUTE, type Scope, Unavailable } from "skald-bot/plugin";
import { captureFact, dropExtracted, knownFacts } from "./capture.ts";
import { isOn } from "./config.ts";
import {
  type Digest,
  type Digested,
  digestRequest,
  entriesToDigest,
  MAX_SUMMARY_CHARS,
  membersIn,
  readDigest,
} from "./digest.ts";
import { indented } from "./lines.ts";
import type { Memory } from "./memory.ts";
import { Queues } from "./queues.ts";
import { Reading } from "./readers.ts";
import type { Fact } from "./store/facts.ts";
import { saveSummary, summaryOf } from "./store/summaries.ts";
import { label, texts } from "./texts.ts";

/** So that a model that keeps failing at it is not paid for at every turn. */
const REST_AFTER_FAILURES = 10 * MINUTE;
const RETRY_KEY = "summarise after";

export async function summaryLines(chat: Chat): Promise<string | undefined> {
  const summary = await summaryOf(chat);
  return summary?.text
    ? `<context>${asData(indented(`Summary of the earlier talk:\n${summary.text}`))}</context>`
    : undefined;
}

export class Archivist {
  readonly #running = new Queues<string>();

  constructor(private readonly memory: Memory) {}

  /** Summarises what has left the window, if anything has. */
  async catchUp(scope: Scope): Promise<void> {
    const { chat } = scope;
    const { windowAfter, resetAfter } = await chat.history.bounds();
    if (windowAfter <= resetAfter || this.#running.isBusy(this.#name(chat))) return;
    if (windowAfter <= ((await summaryOf(chat))?.upTo ?? 0)) return;
    const retryAt = await chat.storage.get<number>(RETRY_KEY);
    if (retryAt && retryAt > Date.now()) return;
    try {
      await this.#inTurn(scope, windowAfter);
      if (retryAt) await chat.storage.delete(RETRY_KEY);
    } catch (error) {
      if (error instanceof Declined) return this.#passOver(scope, windowAfter);
      await chat.storage.set(RETRY_KEY, Date.now() + (retryAt ? REST_AFTER_FAILURES : 0));
      if (!(error instanceof Unavailable)) throw error;
    }
  }

  /** Summarises the window too, and empties it only once that has worked. False if there was nothing to do. */
  async compact(scope: Scope): Promise<boolean> {
    const { history, threadId } = scope.chat;
    const [last] = await history.list({ threadId, imported: false, newest: true, limit: 1 });
    if (!last || !(await this.#inTurn(scope, last.id))) return false;
    await history.moveWindow(last.id);
    return true;
  }

  /** Talk that a filter refuses would hold up the summary of all that follows it. */
  #passOver({ chat, signal }: Scope, upTo: number): Promise<void> {
    return this.memory.exclusively(chat, signal, async () => {
      const [{ resetAfter }, previous] = await Promise.all([chat.history.bounds(), summaryOf(chat)]);
      if (upTo <= (previous?.upTo ?? resetAfter)) return;
      await saveSummary(chat, { ...(previous ?? { text: "", since: Date.now(), members: [] }), upTo, resetAfter });
    });
  }

  #name({ id, threadId }: Chat): string {
    return `${id} ${threadId}`;
  }

  #inTurn(scope: Scope, upTo: number): Promise<boolean> {
    return this.#running.add(this.#name(scope.chat), () => this.#summarise(scope, upTo));
  }

  /** `known` are the memories that the model was shown. */
  async #write(scope: Scope, digest: Digest, reading: Reading): Promise<Digested & { known?: Fact[] }> {
    const { memory } = this;
    const { chat, signal } = scope;
    // A server writes no lines for readers, so the model's call takes the place of its own.
    const theirs = !reading.instructions.length && (await memory.backend(chat)?.summarise(scope, digest));
    if (theirs) return theirs;
    const known = memory.host.config.MEMORY_AUTO_CAPTURE
      ? await knownFacts(memory.facts(chat), digest.entries)
      : undefined;
    const request = digestRequest(digest, known, chat.timezone);
    const system = [request.system, ...reading.instructions].join("\n");
    const answer = await chat.model.complete({ ...request, system, signal });
    const { text, facts } = readDigest(reading.take(answer, digest.entries), digest.entries);
    if (!text) throw new Error("the model wrote no summary");
    return { text, facts: known ? facts : [], known };
  }

  async #summarise(scope: Scope, upTo: number): Promise<boolean> {
    const { chat, signal } = scope;
    const [{ resetAfter }, previous] = await Promise.all([chat.history.bounds(), summaryOf(chat)]);
    const entries = await entriesToDigest(chat, previous?.upTo ?? resetAfter, upTo);
    if (!entries.length) return false;
    const reading = new Reading(this.memory.readers, chat);
    const { text, facts, droppedUris = [], known = [] } = await this.#write(scope, { previous, entries }, reading);

    // Erasing holds this lock too, so nothing is kept of what was erased or deleted during the call.
    const saved = await this.memory.exclusively(chat, signal, async () => {
      const remaining = (await chat.history.get(entries.map(({ id }) => id))).filter(({ deleted }) => !deleted);
      if (remaining.length < entries.length || !isDeepStrictEqual(await summaryOf(chat), previous)) return false;
      if ((await this.memory.facts(chat).get(known.map(({ id }) => id))).length < known.length) return false;
      for (const uri of droppedUris) await dropExtracted(this.memory.facts(chat), uri);
      for (const fact of facts) await captureFact(this.memory.facts(chat), chat, fact);
      const since = Math.min(previous?.since ?? Infinity, ...entries.map(({ date }) => date));
      const members = membersIn({ previous, entries }, known);
      await saveSummary(chat, { text: clip(text, MAX_SUMMARY_CHARS), upTo, since, resetAfter, members });
      return true;
    });
    if (saved) await reading.handOver(this.memory.host.log);
    await this.memory.changed(chat);
    return saved;
  }
}

export function compactCommand(memory: Memory, archivist: Archivist): Command {
  return {
    name: "compact",
    description: label((words) => words.compactCommand),
    access: "admin",
    async run(scope) {
      const words = texts[scope.chat.locale];
      if (!isOn(scope.chat)) return words.off;
      try {
        return (await archivist.compact(scope)) ? words.compacted : words.nothingToCompact;
      } catch (err) {
        scope.signal.throwIfAborted();
        if (err instanceof Unavailable) return err.message;
        memory.host.log.warn({ chat: scope.chat.id, err }, "/compact failed");
        return words.notCompacted;
      }
    },
  };
}
