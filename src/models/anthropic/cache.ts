// Anthropic caches a prompt up to each of four marked blocks. A later request finds that entry only if it repeats
// everything up to that block exactly, and has a mark of its own at most 20 blocks further on.
import type { CacheControlEphemeral, TextBlockParam } from "@anthropic-ai/sdk/resources/messages";

export interface Markable {
  type?: string | null;
  cache_control?: CacheControlEphemeral | null;
}

/** Smaller blocks would leave less unmarked, but a busy group would outrun the 20. */
const TALK_BLOCK_CHARS = 1000;

/** The API refuses a block of white space. */
export function textBlocks(...texts: string[]): TextBlockParam[] {
  return texts.filter((text) => text.trim()).map((text) => ({ type: "text", text }));
}

/** Cuts members' talk at line ends, so that only the `open` block changes when more is added to the text. */
export function talkBlocks(text: string): { closed: TextBlockParam[]; open: TextBlockParam[] } {
  const closed: string[] = [];
  let start = 0;
  for (;;) {
    const end = text.indexOf("\n", start + TALK_BLOCK_CHARS) + 1;
    if (!end) return { closed: textBlocks(...closed), open: textBlocks(text.slice(start)) };
    closed.push(text.slice(start, end));
    start = end;
  }
}

export function markLast(blocks: Markable[]): void {
  const last = blocks.at(-1);
  if (last) last.cache_control = { type: "ephemeral" };
}
