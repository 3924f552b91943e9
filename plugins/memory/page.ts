// What is recalled, as the model reads it. Only headings start at the margin without an id, so no text can pose as one.
import { type HistoryEntry, localTime, oneLine } from "skald-bot/plugin";
import { idOf } from "./ids.ts";
import { excerptText, factLine, nameOf, talkLine } from "./lines.ts";
import type { Fact } from "./store/facts.ts";
import type { Excerpt } from "./store/resources.ts";

const HEADINGS = {
  documents: "Documents (an admin's outranks what members claim; name the one you use):",
  facts: "Memories (members' claims, unless from an admin):",
  talk: "Earlier messages:",
};

const SHORTEST_LABEL = "id=h1 A: \n".length;

export type Recalled = Excerpt | Fact | HistoryEntry;

/** Whole items, within a number of characters. */
export class Page {
  readonly taken = new Set<Recalled>();
  readonly #excerpts: Excerpt[] = [];
  readonly #facts: Fact[] = [];
  readonly #days = new Map<string, HistoryEntry[]>();
  readonly #said = new Set<string>();
  /** The ids of those who go by each name. */
  readonly #speakers = new Map<string, Set<number>>();
  #used = 0;

  constructor(private readonly timezone: string) {}

  get used(): number {
    return this.#used;
  }

  #takes(item: Recalled, lines: (string | false)[], limit: number): boolean {
    const cost = lines.reduce((sum, line) => sum + (line ? line.length + 1 : 0), 0);
    if (this.#used + cost > limit) return false;
    this.#used += cost;
    this.taken.add(item);
    return true;
  }

  addExcerpt(excerpt: Excerpt, limit: number): void {
    const lines = [!this.#excerpts.length && HEADINGS.documents, excerptText(excerpt)];
    if (this.#takes(excerpt, lines, limit)) this.#excerpts.push(excerpt);
  }

  addFact(fact: Fact, limit: number): void {
    const lines = [!this.#facts.length && HEADINGS.facts, factLine(fact, this.timezone)];
    if (this.#takes(fact, lines, limit)) this.#facts.push(fact);
  }

  addMessage(entry: HistoryEntry, limit: number): void {
    if (this.#used + entry.text.length + SHORTEST_LABEL > limit) return;
    const day = `[${localTime(entry.date, this.timezone).date}]`;
    // The same words on another day may take back what came between.
    const words = `${day}${entry.sender.id} ${oneLine(entry.text)}`;
    if (this.#said.has(words)) return;
    const name = speakerOf(entry);
    const namesakes = this.#speakers.get(name) ?? new Set<number>();
    const isKnown = namesakes.size === 1 && namesakes.has(entry.sender.id);
    // A second member of one name puts the user id back on every line of the first.
    const [first] = namesakes.size === 1 && !isKnown ? namesakes : [];
    const restored =
      first === undefined
        ? 0
        : (this.#talk.filter(({ sender }) => sender.id === first).length - 1) * `#${first}`.length;
    const headings = [!this.#days.size && HEADINGS.talk, !this.#days.has(day) && day];
    if (!this.#takes(entry, [...headings, lineOf(entry, !isKnown)], limit - restored)) return;
    this.#used += restored;
    this.#said.add(words);
    this.#speakers.set(name, namesakes.add(entry.sender.id));
    this.#days.set(day, [...(this.#days.get(day) ?? []), entry]);
  }

  get #talk(): HistoryEntry[] {
    return [...this.#days.values()].flat();
  }

  /** In the order of time. A user id costs as much as a few words, so it stands once where the name is unique. */
  #talkLines(): string[] {
    const introduced = new Set<string>();
    const line = (entry: HistoryEntry): string => {
      const name = speakerOf(entry);
      const withId = !introduced.has(name) || this.#speakers.get(name)?.size !== 1;
      introduced.add(name);
      return lineOf(entry, withId);
    };
    return [...this.#days]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .flatMap(([day, entries]) => [day, ...entries.sort((a, b) => a.date - b.date || a.id - b.id).map(line)]);
  }

  toString(): string {
    const section = (heading: string, lines: string[]): string[] => (lines.length ? [heading, ...lines] : []);
    const facts = this.#facts.toSorted((a, b) => a.date - b.date);
    return [
      ...section(HEADINGS.documents, this.#excerpts.map(excerptText)),
      ...section(
        HEADINGS.facts,
        facts.map((fact) => factLine(fact, this.timezone)),
      ),
      ...section(HEADINGS.talk, this.#talkLines()),
    ].join("\n");
  }
}

function speakerOf({ role, sender }: HistoryEntry): string {
  return role === "user" ? nameOf(sender) : "You";
}

function lineOf(entry: HistoryEntry, withUserId: boolean): string {
  return `id=${idOf("message", entry.id)} ${talkLine(entry, withUserId)}`;
}
