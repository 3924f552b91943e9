import { clip, pageOf, type Turn } from "skald-bot/plugin";
import type { ReadDocument } from "./api.ts";

export const PART: RegExp = /#part=([1-9]\d*)\s*$/;
const HOW_TO_GO_ON = "For another page, fetch the URL with #part=N at its end.\n";
const TITLE_CHARS = 100;

/** The whole text, if it fits or what the runtime cuts can be read later. Otherwise one page of it. */
export function shownOf({ title, text }: ReadDocument, url: string, turn: Turn): string {
  const whole = `${title}\n\n${text}`;
  const part = PART.exec(url)?.[1];
  if (whole.length <= turn.maxResultChars || (!part && turn.hasTool("read_tool_result"))) return whole;
  const room = turn.maxResultChars - HOW_TO_GO_ON.length;
  return HOW_TO_GO_ON + pageOf(clip(title, TITLE_CHARS), text, Number(part ?? 1), room);
}
