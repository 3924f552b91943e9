// What a summary has had to leave out.
import { isLine, type Piece } from "./notes.ts";
import type { Line } from "./talk.ts";

const MAX_NAMED = 5;

/** Messages that no summary covers. */
export interface Gap {
  from: number;
  to: number;
  messages: number;
}

export class Gaps {
  /** From the first message that no call was made for, to the last. */
  unread: Gap | undefined;
  /** Refused by a content filter. The last stands for all that are too many to name. */
  readonly declined: Gap[] = [];

  addUnread(pieces: Piece[]): void {
    this.unread = widened(this.unread, pieces.filter(isLine));
  }

  addDeclined(pieces: Piece[]): void {
    for (const lines of runsOfLines(pieces)) {
      const gap = widened(this.declined.length < MAX_NAMED ? undefined : this.declined.pop(), lines);
      if (gap) this.declined.push(gap);
    }
  }
}

function widened(gap: Gap | undefined, lines: Line[]): Gap | undefined {
  return lines.reduce<Gap | undefined>(
    (sofar, { date, messages }) => ({
      from: Math.min(sofar?.from ?? date, date),
      to: Math.max(sofar?.to ?? date, date),
      messages: (sofar?.messages ?? 0) + messages,
    }),
    gap,
  );
}

/** The lines that stand between the notes. */
function runsOfLines(pieces: Piece[]): Line[][] {
  const runs: Line[][] = [[]];
  for (const piece of pieces) {
    if (isLine(piece)) runs.at(-1)?.push(piece);
    else runs.push([]);
  }
  return runs.filter(({ length }) => length);
}
