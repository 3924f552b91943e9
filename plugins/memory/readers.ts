// Other plugins' lines in the summary call, which spare them a call of their own.
import type { Chat, HistoryEntry, Logger } from "skald-bot/plugin";
import type { CitedLine, SummaryReader } from "./api.ts";
import { numberIn } from "./ids.ts";

/** The readers that take part in one call. */
export class Reading {
  readonly instructions: string[] = [];
  readonly #lines = new Map<SummaryReader, CitedLine[]>();

  constructor(
    readers: Iterable<SummaryReader>,
    private readonly chat: Chat,
  ) {
    for (const reader of readers) {
      const instructions = reader.instructions(chat);
      if (!instructions) continue;
      this.instructions.push(instructions);
      this.#lines.set(reader, []);
    }
  }

  /** Returns the answer without the readers' lines. One counts only if it cites a member's message among the entries. */
  take(answer: string, entries: HistoryEntry[]): string {
    let rest = answer;
    for (const [{ tags }, lines] of this.#lines) {
      const line = new RegExp(`^[ \\t*-]*(${tags.join("|")})\\b[^\\w\\n]*((?:id=)?\\w*)[\\])>*: \\t：]*(.*)$`, "gm");
      rest = rest.replace(line, (_, tag: string, cited: string, text: string) => {
        const source = entries.find(({ id }) => id === numberIn("message", cited));
        if (source?.role === "user") lines.push({ tag, text: text.trim(), source });
        return "";
      });
    }
    return rest;
  }

  /** A reader's failure must not have the summary paid for again. */
  async handOver(log: Logger): Promise<void> {
    const failed = (err: unknown): void => log.warn({ chat: this.chat.id, err }, "a reader of the summary failed");
    for (const [reader, lines] of this.#lines) if (lines.length) await reader.read(lines, this.chat.id).catch(failed);
  }
}
