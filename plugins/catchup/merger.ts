import { isLine, type Note, type Piece } from "./notes.ts";
import { total } from "./talk.ts";
import type { Writer } from "./writer.ts";

/** Merges any number of pieces level by level, and holds at most one request's worth of each level. */
export class Merger {
  /** The higher the level, the older its talk. */
  readonly #levels: Piece[][] = [];

  constructor(private readonly writer: Writer) {}

  async add(piece: Piece, level = 0): Promise<void> {
    if (!isLine(piece) && !piece.points.length) return;
    if (total(this.#levels[level] ?? []) + piece.tokens > this.writer.requestTokens) await this.#raise(level);
    this.#levels[level] ??= [];
    this.#levels[level].push(piece);
  }

  /** The one note on all that was added. */
  async finish(): Promise<Note | undefined> {
    const all = (): Piece[] => this.#levels.toReversed().flatMap((pieces) => pieces ?? []);
    for (let level = 0; total(all()) > this.writer.requestTokens; level++) await this.#raise(level);
    return this.#merge(all());
  }

  async #raise(level: number): Promise<void> {
    const note = await this.#merge(this.#levels[level]?.splice(0) ?? []);
    if (note) await this.add(note, level + 1);
  }

  async #merge(pieces: Piece[]): Promise<Note | undefined> {
    const { writer } = this;
    const [first] = pieces;
    if (!first || (pieces.length === 1 && !isLine(first))) return first;
    return (await writer.stored(pieces)) ?? writer.alone(() => writer.write(pieces));
  }
}
