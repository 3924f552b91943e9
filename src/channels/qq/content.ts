// What a message's segments hold: words, files, and what is neither.

import * as z from "zod";
import type { Destination } from "../../api/channel.ts";
import type { Attachment } from "../../api/events.ts";
import { clip, oneLine, storable } from "../../lib/text/clip.ts";
import type { Account } from "./account.ts";
import { attachmentsIn } from "./files.ts";
import { unanswered } from "./link.ts";
import { field, nodesSchema, type Segment, type WireMessage, type WireNode } from "./wire.ts";

/** Past so many, a mention shows a number. Each name may take a call. */
const NAMES_LOOKED_UP = 20;
const FORWARD_CHARS = 8000;
const CARD_CHARS = 500;
const SILENT = ["reply", "image", "mface", "record", "video", "file", "markdown"];

export interface Content {
  text: string;
  attachments: Attachment[];
  forwardedFrom?: string;
}

const cardSchema = z.object({
  prompt: z.string().catch(""),
  meta: z.record(z.string(), z.record(z.string(), z.unknown()).catch({})).catch({}),
});

/** A shared link, place or mini program. */
function cardText(json: string): string {
  try {
    const { prompt, meta } = cardSchema.parse(JSON.parse(json));
    const details = Object.values(meta).flatMap(({ desc, jumpUrl, qqdocurl }) => [desc, jumpUrl ?? qqdocurl]);
    const words = [prompt, ...details].filter((part) => typeof part === "string");
    return clip(oneLine(storable(`[card] ${words.join(" ")}`)), CARD_CHARS);
  } catch {
    return "[card]";
  }
}

function wordsOf(segment: Segment, names?: Map<string, string>): string {
  const { type } = segment;
  if (type === "text") return field(segment, "text").replace(/\r\n?/g, "\n");
  if (type === "json") return cardText(field(segment, "data"));
  if (type === "dice" || type === "rps") return `[${type} ${field(segment, "result")}]`;
  if (type === "face")
    return `[${field({ type, data: Object(segment.data.raw) }, "faceText").replace("/", "") || type}]`;
  if (type !== "at") return SILENT.includes(type) ? "" : `[${type}]`;
  const user = field(segment, "qq");
  return `@${names?.get(user) ?? (field(segment, "name").replace(/^@/, "") || user)}`;
}

async function namesIn(account: Account, place: Destination, segments: Segment[]): Promise<Map<string, string>> {
  const unnamed = segments.filter((segment) => segment.type === "at" && !field(segment, "name"));
  const ids = [...new Set(unnamed.map((segment) => field(segment, "qq")))].filter((id) => /^\d+$/.test(id));
  const people = await Promise.all(ids.slice(0, NAMES_LOOKED_UP).map((id) => account.person(place, id)));
  return new Map(people.map(({ id, name }) => [id, name]));
}

async function nodesOf({ link }: Account, forward: Segment): Promise<WireNode[]> {
  const [id, inline] = [field(forward, "id"), nodesSchema.safeParse(forward.data.content).data];
  return inline?.length
    ? inline
    : ((await link.ask("get_forward_msg", { id, message_id: id }).catch(unanswered)) ?? []);
}

function lineOf({ name, content }: WireNode): string {
  const words = content.map((segment) => wordsOf(segment) || (segment.type === "reply" ? "" : `[${segment.type}]`));
  return `${oneLine(name)}: ${words.join("")}`;
}

/** `segments` are those of the message whose words count. */
export async function contentOf(
  account: Account,
  place: Destination,
  wire: WireMessage,
  segments: Segment[] = wire.message,
): Promise<Content> {
  const forward = segments.find(({ type }) => type === "forward");
  if (forward) {
    const nodes = await nodesOf(account, forward);
    const text = clip(["[forwarded messages]", ...nodes.map(lineOf)].join("\n"), FORWARD_CHARS);
    return { text, attachments: [], forwardedFrom: nodes[0]?.name || "someone" };
  }
  const names = await namesIn(account, place, segments);
  const text = segments.map((segment) => wordsOf(segment, names)).join("");
  return { text: text.trim(), attachments: attachmentsIn(place, wire) };
}
