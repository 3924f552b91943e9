// Keeps each chat's messages indexed, lazily: talk costs a counter, and the work is done in batches.
import { type Chat, type HistoryEntry, SECOND, type TextIndex } from "skald-bot/plugin";
import { Queues } from "../queues.ts";
import { INDEXES } from "../store/schema.ts";
import { dateTermsIn, dateTermsOf } from "./dates.ts";
import { fill } from "./filling.ts";
import { CHANGE } from "./lexicon.ts";
import { MAX_POSTINGS } from "./matches.ts";
import { CHANGE_TERM, memberTerm, plainOf, termsIn } from "./terms.ts";

const MESSAGES_PER_FILL = 500;
/** A search waits this long for a backlog, and then makes do with what is indexed. */
const PATIENCE = 2 * SECOND;

export function messageTerms(entry: HistoryEntry, timezone: string): string[] {
  const files = entry.attachments?.filter(({ kind }) => kind === "document").map(({ name }) => name) ?? [];
  const plain = plainOf([entry.deleted ? "" : entry.text, ...files].join(" "));
  return [
    ...termsIn(plain),
    ...(entry.role === "user" ? [memberTerm(entry.sender.id)] : []),
    ...(CHANGE.test(plain) ? [CHANGE_TERM] : []),
    ...dateTermsIn(plain),
    ...dateTermsOf(entry.date, timezone),
  ];
}

export interface ReadyIndex {
  index: TextIndex;
  /** About how many messages it has. */
  total: number;
  /** About how many hold a term, of which these are the newest `MAX_POSTINGS`. */
  holdersOf(ids: number[]): number;
}

export class MessageIndex {
  readonly #unindexed = new Map<number, number>();
  readonly #filling = new Queues<number>();
  /** Counting reads a posting for every message, so it is done again only once the index may have grown by a tenth. */
  readonly #totals = new Map<number, { newest: number; total: number }>();

  constructor(private readonly stopping: AbortSignal) {}

  /** Counts a message. True when enough have piled up to be worth a `fill`. */
  noteMessage(chatId: number): boolean {
    const count = ((this.#unindexed.get(chatId) ?? 0) + 1) % MESSAGES_PER_FILL;
    this.#unindexed.set(chatId, count);
    return count === 0;
  }

  /** Follows any fill in progress, which may have read its last batch already. */
  fill(chat: Chat): Promise<void> {
    const source = {
      after: (after: number, limit: number) => chat.history.list({ after, limit }),
      termsOf: (entry: HistoryEntry) => messageTerms(entry, chat.timezone),
    };
    return this.#filling.add(chat.id, () => fill(chat.index(INDEXES.messages), source, this.stopping));
  }

  /** The chat's index, filled at least up to an entry if that can be done soon. */
  async upTo(chat: Chat, entryId: number): Promise<ReadyIndex> {
    const index = chat.index(INDEXES.messages);
    let newest = await index.newest();
    if (newest < entryId) {
      const filling = this.fill(chat);
      await new Promise((resolve, reject) => {
        const timer = setTimeout(resolve, PATIENCE);
        filling.then(resolve, reject).finally(() => clearTimeout(timer));
      });
      newest = await index.newest();
    }
    const known = this.#totals.get(chat.id);
    const counted = known && newest - known.newest <= known.total / 10 ? known : { newest, total: await index.count() };
    this.#totals.set(chat.id, counted);
    const [first] = await chat.history.list({ limit: 1 });
    // Where a list was cut, the term is taken to be as common in the talk before.
    const holdersOf = ({ length, [MAX_POSTINGS - 1]: last }: number[]): number =>
      last === undefined ? length : (length * (newest - (first?.id ?? 0) + 1)) / Math.max(1, newest - last + 1);
    return { index, total: counted.total, holdersOf };
  }

  async reindex(chat: Chat, entry: HistoryEntry): Promise<void> {
    const index = chat.index(INDEXES.messages);
    await this.#filling.idle(chat.id);
    // Putting a later entry would make the index look complete up to it.
    if (entry.id <= (await index.newest()))
      await index.put([{ id: entry.id, terms: messageTerms(entry, chat.timezone) }]);
  }

  async removeErased(chat: Chat): Promise<void> {
    await this.#filling.idle(chat.id);
    await chat.index(INDEXES.messages).removeErased();
    this.#totals.delete(chat.id);
  }

  idle(): Promise<void> {
    return this.#filling.allIdle();
  }
}
