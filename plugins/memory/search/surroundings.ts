// The talk around some messages: what was said before and after in the same sitting, and what is tied by a reply.
import { type Chat, type HistoryEntry, HOUR } from "skald-bot/plugin";

/** So many of the best seeds bring a wide stretch of talk, and the others a narrow one. */
const [WIDE_SEEDS, WIDE, NARROW] = [14, 8, 2];
const SITTING_GAP = 6 * HOUR;
/** Of a message that a crowd answered, the first replies. */
const MAX_REPLIES = 8;

export interface Neighbour {
  entry: HistoryEntry;
  /** -1 for the message before it or the one that it replies to, 1 for the one after it or a reply. */
  offset: number;
  isLinked?: boolean;
}

/** The seeds, best first, and those around them, each with its known neighbours. */
export async function surroundings(chat: Chat, seeds: HistoryEntry[]): Promise<Map<HistoryEntry, Neighbour[]>> {
  const { history } = chat;
  const ids = seeds.map(({ id }) => id);
  const [wide, narrow, allLinks] = await Promise.all([
    history.neighbours(ids.slice(0, WIDE_SEEDS), WIDE),
    history.neighbours(ids.slice(WIDE_SEEDS), NARROW),
    history.replyLinks(ids),
  ]);
  const replies = new Map<number, number>();
  const links = allLinks
    .sort(([a], [b]) => a - b)
    .filter(
      ([reply, to]) => (replies.set(to, (replies.get(to) ?? 0) + 1).get(to) ?? 0) <= MAX_REPLIES || ids.includes(reply),
    );
  const runs = [...wide, ...narrow];
  const entries = new Map(seeds.map((seed) => [seed.id, seed]));
  const missing = [...runs, ...links].flat().filter((id) => id && !entries.has(id));
  for (const entry of await history.get(missing)) entries.set(entry.id, entry);

  const [before, after] = [new Map<HistoryEntry, HistoryEntry>(), new Map<HistoryEntry, HistoryEntry>()];
  for (const run of runs) {
    for (const [at, id] of run.entries()) {
      const [entry, next] = [entries.get(id), entries.get(run[at + 1] ?? 0)];
      if (!entry || !next || Math.abs(next.date - entry.date) > SITTING_GAP) continue;
      after.set(entry, next);
      before.set(next, entry);
    }
  }
  const around = new Map<HistoryEntry, Neighbour[]>();
  for (const own of entries.values()) {
    const neighbours: Neighbour[] = [];
    for (const [side, step] of [
      [before, -1],
      [after, 1],
    ] as const) {
      let entry = side.get(own);
      for (let offset = step; entry && Math.abs(offset) <= WIDE; offset += step) {
        neighbours.push({ entry, offset });
        entry = side.get(entry);
      }
    }
    around.set(own, neighbours);
  }
  for (const [reply, to] of links.map((link) => link.map((id) => entries.get(id)))) {
    if (!reply || !to) continue;
    around.get(reply)?.push({ entry: to, offset: -1, isLinked: true });
    around.get(to)?.push({ entry: reply, offset: 1, isLinked: true });
  }
  return around;
}
