// For turns that nobody asked for.
import type { Sender } from "./events.ts";
import type { History, HistoryEntry } from "./history.ts";

const LOOKED_THROUGH = 100;

/** A sender for such a turn, who has nobody's rights. */
export const THE_GROUP: Sender = { id: 0, name: "The group", kind: "channel" };

/** The latest message in any topic that a person wrote. Bots and channels' posts do not make a group alive. */
export async function lastHeard(history: History): Promise<HistoryEntry | undefined> {
  const latest = await history.list({ imported: false, limit: LOOKED_THROUGH, newest: true });
  return latest.findLast(({ sender: { kind } }) => kind === "user" || kind === "anonymous_admin");
}

/** Whether an answer is the word, in capitals, that stands for silence. Models dress it up, or give a reason with it. */
export function choosesSilence(answer: string, word: string): boolean {
  const [text, dress] = [answer.replaceAll("\\_", "_"), "[^\\p{L}\\d]{0,9}"];
  const isAtAnEnd = new RegExp(`^${dress}${word}(?![A-Za-z])|(?<![A-Za-z])${word}${dress}$`, "u");
  return isAtAnEnd.test(text) || new RegExp(`^${dress}${word}${dress}$`, "iu").test(text);
}
