// Cuts talk into stretches of one request each, along those that are stored, wherever the span begins.
import type { HistoryEntry } from "skald-bot/plugin";
import { keyOf, type Piece } from "./notes.ts";
import type { Summaries } from "./store.ts";
import { type Line, linesOf, total } from "./talk.ts";
import type { Writer } from "./writer.ts";

/** Less than this share of a request is worth no call of its own, and goes into a merge as it is. */
const LEAST_SHARE = 0.25;

/** The lines that one request has room for. */
function fitting(lines: Line[], tokens: number): Line[] {
  let left = tokens;
  return lines.filter((line, at) => {
    left -= line.tokens;
    return left >= 0 || at === 0;
  });
}

/** The longest stored stretch that the lines begin with. Else as far as the first place where one begins or ends. */
async function nextStretch(lines: Line[], summaries: Summaries): Promise<Line[]> {
  const ids = lines.map(({ id }) => id);
  const beginning = await summaries.stretches("first_id", ids);
  const whole = beginning.filter(
    ({ firstId, key, lines: count }) => firstId === ids[0] && keyOf(lines.slice(0, count)) === key,
  );
  if (whole.length) return lines.slice(0, Math.max(...whole.map((stretch) => stretch.lines)));
  const ending = await summaries.stretches("last_id", ids);
  const cuts = [
    ...beginning.map(({ firstId }) => ids.indexOf(firstId)),
    ...ending.map(({ lastId }) => ids.lastIndexOf(lastId) + 1),
  ];
  return lines.slice(0, Math.min(lines.length, ...cuts.filter((cut) => cut > 0)));
}

/** Gives a note for each stretch, and the lines of what is too short for one. Holds about one request in memory. */
export async function* piecesOf(
  entries: AsyncIterable<HistoryEntry>,
  writer: Writer,
  summaries: Summaries,
): AsyncGenerator<Piece> {
  const { requestTokens, partChars } = writer;
  const waiting: Line[] = [];
  let tokens = 0;

  /** Takes nothing where that needs a call that it may not make. */
  async function take(mayPay: boolean): Promise<Piece[] | undefined> {
    const lines = await nextStretch(fitting(waiting, requestTokens), summaries);
    const stretch = { firstId: lines[0]?.id ?? 0, lastId: lines.at(-1)?.id ?? 0, lines: lines.length };
    const isShort = total(lines) < requestTokens * LEAST_SHARE;
    const note = mayPay && !isShort ? await writer.write(lines, stretch) : await writer.stored(lines);
    if (!note && !isShort) return undefined;
    tokens -= total(waiting.splice(0, lines.length));
    return note ? [note] : lines;
  }

  async function* takeDownTo(left: number): AsyncGenerator<Piece> {
    // The cut is made again under the lock, so that two readers at once come to the same stretches.
    while (tokens > left) yield* (await take(false)) ?? (await writer.alone(() => take(true))) ?? [];
  }

  for await (const entry of entries) {
    for (const line of linesOf(entry, partChars)) {
      waiting.push(line);
      tokens += line.tokens;
      if (tokens > requestTokens) yield* takeDownTo(requestTokens);
    }
  }
  yield* takeDownTo(0);
}
