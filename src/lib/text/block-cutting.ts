// Blocks are cut from a message's plain form, so the two say the same, and either can be sent in place of the other.
import type { Block, MarkedText, Phrase, Range, Span, TableHead } from "./blocks.ts";
import { isWebAddress, parser } from "./markdown-parser.ts";
import { usernamesIn } from "./pings.ts";
import { type Entity, plainText, type RichText } from "./rich-text.ts";

const PARAGRAPH = /[^\n]+(?:\n[^\n]+)*/g;
const WITHOUT_OUTER_BREAKS = /[^\n](?:.*[^\n])?/gs;

const endOf = ({ offset, length }: Range): number => offset + length;
const holds = (outer: Range, inner: Range): boolean => inner.offset >= outer.offset && endOf(inner) <= endOf(outer);
const overlap = (a: Range, b: Range): boolean => a.offset < endOf(b) && b.offset < endOf(a);
const between = (offset: number, end: number): Range => ({ offset, length: end - offset });

/** Bare addresses, which a platform finds by itself in plain text. */
function addressesIn({ text, spans }: Phrase): Span[] {
  const found = text.includes("://") ? (parser.linkify.match(text) ?? []) : [];
  return found
    .filter(({ raw }) => isWebAddress(raw))
    .map(({ raw, index, lastIndex }): Span => ({ type: "text_link", url: raw, ...between(index, lastIndex) }))
    .filter((link) => !spans.some((span) => !/bold|italic|strike/.test(span.type) && overlap(span, link)));
}

/** A formula that the range cuts in two stays the text that it was. */
function phraseOf({ text, entities, marks = [] }: MarkedText, range: Range, usernames: Span[] = []): Phrase {
  const formulas = marks.flatMap((mark): Span[] =>
    mark.type === "formula" && holds(range, mark)
      ? [{ type: "formula", latex: mark.latex, offset: mark.offset, length: mark.length }]
      : [],
  );
  const isInFormula = (span: Span): boolean =>
    formulas.some((formula) => holds(formula, span) && !holds(span, formula));
  const styles = [...entities, ...usernames].filter(
    (span) => span.type !== "blockquote" && overlap(span, range) && !isInFormula(span),
  );
  const spans = [...styles, ...formulas].map((span) => ({
    ...span,
    ...between(Math.max(span.offset, range.offset) - range.offset, Math.min(endOf(span), endOf(range)) - range.offset),
  }));
  const phrase = { text: text.slice(range.offset, endOf(range)), spans };
  return { ...phrase, spans: [...spans, ...addressesIn(phrase)] };
}

function rowOf(cells: MarkedText[], { columns }: TableHead): Phrase[] {
  return columns.map((_, at) => phraseOf(cells[at] ?? plainText(""), between(0, cells[at]?.text.length ?? 0)));
}

/** A stretch that is a block of its own, or a row of one. */
type Piece = Range & ({ block: Block } | { head: TableHead; cells: MarkedText[] });

class Cutter {
  constructor(
    private readonly source: MarkedText,
    private readonly usernames: Span[],
  ) {}

  /** What the text's marks stand for, where they lie wholly in the range. */
  #pieces(range: Range): Piece[] {
    const marks = this.source.marks?.filter((mark) => holds(range, mark)) ?? [];
    return marks.flatMap((mark): Piece[] => {
      const { offset, length } = mark;
      const as = (block: Block): Piece[] => [{ offset, length, block }];
      if (mark.type === "row") return [mark];
      if (mark.type === "rule") return as({ type: "rule" });
      if (mark.type === "formula") return mark.isDisplayed ? as({ type: "formula", latex: mark.latex }) : [];
      const { text, spans } = phraseOf(this.source, mark, this.usernames);
      return as({
        type: "heading",
        level: mark.level,
        content: { text, spans: spans.filter(({ type }) => type !== "bold") },
      });
    });
  }

  /** Gives each stretch of one style to `inside`, and what lies between them to `outside`. */
  #byStyle(
    range: Range,
    type: Entity["type"],
    inside: (part: Range, entity: Entity) => Block[],
    outside: (gap: Range) => Block[],
  ): Block[] {
    let done = range.offset;
    const styled = this.source.entities.filter((entity) => entity.type === type && overlap(entity, range));
    const blocks = styled.flatMap((entity) => {
      const gap = between(done, Math.max(entity.offset, done));
      done = Math.min(endOf(entity), endOf(range));
      return [...outside(gap), ...inside(between(endOf(gap), done), entity)];
    });
    return [...blocks, ...outside(between(done, endOf(range)))];
  }

  /** The runs of lines that match, unless they are blank. */
  #runs({ offset, length }: Range, pattern: RegExp): Range[] {
    const runs = [...this.source.text.slice(offset, offset + length).matchAll(pattern)];
    return runs.filter(([run]) => run.trim()).map((run) => ({ offset: offset + run.index, length: run[0].length }));
  }

  #prose(range: Range): Block[] {
    const code = (part: Range, entity: Entity): Block[] =>
      this.#runs(part, WITHOUT_OUTER_BREAKS).map((run) => ({
        type: "code",
        text: this.source.text.slice(run.offset, endOf(run)),
        language: "language" in entity ? entity.language : undefined,
      }));
    const paragraphs = (gap: Range): Block[] =>
      this.#runs(gap, PARAGRAPH).map((run) => ({
        type: "paragraph",
        content: phraseOf(this.source, run, this.usernames),
      }));
    return this.#byStyle(range, "pre", code, paragraphs);
  }

  #unquoted(range: Range): Block[] {
    const blocks: Block[] = [];
    let done = range.offset;
    let open: { head: TableHead; rows: Phrase[][] } | undefined;
    for (const piece of this.#pieces(range).sort((a, b) => a.offset - b.offset || b.length - a.length)) {
      // A formula in a heading has gone with it.
      if (piece.offset < done) continue;
      blocks.push(...this.#prose(between(done, piece.offset)));
      done = endOf(piece);
      if ("block" in piece) {
        blocks.push(piece.block);
        continue;
      }
      // A table that goes on in another message has its headings there too.
      if (open?.head !== piece.head) {
        open = { head: piece.head, rows: [rowOf(piece.head.cells, piece.head)] };
        blocks.push({ type: "table", columns: piece.head.columns, rows: open.rows });
      }
      if (piece.cells !== piece.head.cells) open.rows.push(rowOf(piece.cells, piece.head));
    }
    return [...blocks, ...this.#prose(between(done, endOf(range)))];
  }

  blocks(range: Range): Block[] {
    const quote = (part: Range): Block[] => {
      const blocks = this.#unquoted(part);
      return blocks.length ? [{ type: "quote", blocks }] : [];
    };
    return this.#byStyle(range, "blockquote", quote, (gap) => this.#unquoted(gap));
  }
}

/** For each of the parts that a text was split into, its blocks if it holds a table or a formula. */
export function blocksOfParts(whole: MarkedText, parts: RichText[]): (Block[] | undefined)[] {
  const drawn = whole.marks?.filter(({ type }) => type === "row" || type === "formula");
  if (!drawn?.length) return [];
  // As in medium.com/@name, which is an address.
  const usernames = usernamesIn(whole).flatMap((found): Span[] =>
    whole.text[found.offset - 1] === "/" ? [] : [{ type: "username", ...found }],
  );
  let done = 0;
  return parts.map(({ text }) => {
    const range = { offset: whole.text.indexOf(text, done), length: text.length };
    done = endOf(range);
    if (!drawn.some((mark) => holds(range, mark))) return undefined;
    const entities = whole.entities.filter((entity) => overlap(entity, range));
    const marks = whole.marks?.filter((mark) => holds(range, mark));
    return new Cutter({ ...whole, entities, marks }, usernames).blocks(range);
  });
}
