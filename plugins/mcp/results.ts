// From a server's result to text for the model. Its pictures go to the chat.
import { isDeepStrictEqual } from "node:util";
import { describeError, imageType, type Turn } from "skald-bot/plugin";
import type { CallToolResult } from "./connection.ts";

type Part = CallToolResult["content"][number];

const MAX_PICTURES = 10;
const ASK_FOR_LESS = "This result is cut. To see the rest, ask the tool for a smaller part.";

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** Most servers also give their structured content as text, bare or from under the key `result`. */
function isRepeated(structured: unknown, texts: string[]): boolean {
  const forms = texts.flatMap((text) => [text, parsed(text)]);
  return forms.some((form) => isDeepStrictEqual(form, structured) || isDeepStrictEqual({ result: form }, structured));
}

/** A part's text, or its bytes and what to call them. */
function contentOf(part: Part): string | { bytes: Buffer; what: string } {
  if (part.type === "text") return part.text;
  if (part.type === "resource_link") return `${part.name}: ${part.uri}`;
  if (part.type !== "resource") return { bytes: Buffer.from(part.data, "base64"), what: `${part.mimeType} content` };
  const { resource } = part;
  return "text" in resource ? resource.text : { bytes: Buffer.from(resource.blob, "base64"), what: resource.uri };
}

export async function presented({ content, structuredContent, isError }: CallToolResult, turn: Turn): Promise<string> {
  const texts: string[] = [];
  // These come first, since the runtime cuts the middle of a long result.
  const notes: string[] = [];
  let pictures = 0;

  async function send(bytes: Buffer, { annotations }: Part): Promise<string> {
    const mimeType = imageType(bytes);
    if (!mimeType || isError || annotations?.audience?.includes("user") === false) return "cannot be shown";
    if (++pictures > MAX_PICTURES) return `was not sent: one call sends ${MAX_PICTURES} pictures, so ask for fewer`;
    return turn.chat.sendFile(mimeType.replace("/", "."), bytes).then(
      () => "was sent to the chat; you cannot see it",
      (error: unknown) => `was not sent: ${describeError(error)}`,
    );
  }

  for (const part of content) {
    const found = contentOf(part);
    if (typeof found === "string") texts.push(found);
    else notes.push(`[${found.what} ${await send(found.bytes, part)}]`);
  }
  if (structuredContent != null && !isRepeated(structuredContent, texts)) texts.push(JSON.stringify(structuredContent));
  const text = [...notes, ...texts].join("\n") || "No output.";
  if (isError) throw new Error(text);
  return text.length > turn.maxResultChars && !turn.hasTool("read_tool_result") ? `${ASK_FOR_LESS}\n${text}` : text;
}
