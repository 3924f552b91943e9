// An error body may quote the prompt or the model, and a member can make either say anything.
import { oneLine } from "../lib/text/clip.ts";

/** Fields that hold the server's prose, or lead to it. `raw` is the upstream's body at OpenRouter. */
const PROSE = /^(error|errors|message|msg|status_msg|detail|details|metadata|raw|innererror|base_resp|data|loc)$/i;
const LABELS = /^(code|type|status|status_code|param|reason|retryDelay)$/i;
const DEEPEST = 12;
const MAX_BODY_CHARS = 64_000;
const MAX_CHARS = 4000;

const QUOTED = /(?<![a-z\d])(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\]|'(?=\w))*'|`[^`]*`|“[^“”]*”)/gi;
/** A gateway may print its upstream's error as its own message, where a quotation after this is the upstream's words. */
const PROSE_FIELD = /\b(?:message|msg|detail|error)['"]: ?$/;
const ONE_WORD = /^.[\w.:/[\]-]*.$/;
/** Validators end with what they were given. */
const ECHO = /\b(input_value=|input['"]:|failed_generation['"]?[:=]).*/;

function parsed(text: string): object | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === "object" && value ? value : undefined;
  } catch {
    return undefined;
  }
}

/** A single word in quotes stays, since that is how servers name a field. */
function withoutQuotations(prose: string): string {
  return oneLine(prose.slice(0, MAX_CHARS))
    .replace(ECHO, "")
    .replace(QUOTED, (quoted, at: number, all: string) =>
      ONE_WORD.test(quoted) || PROSE_FIELD.test(all.slice(Math.max(0, at - 12), at)) ? quoted : "…",
    );
}

function wordsInText(text: string, depth: number): string[] {
  const whole = parsed(text);
  if (whole) return wordsIn(whole, depth + 1);
  const [start, end] = [text.indexOf("{"), text.lastIndexOf("}") + 1];
  const inner = start < 0 ? undefined : parsed(text.slice(start, end));
  if (!inner) return [withoutQuotations(text)];
  // Inside prose, only an upstream's error is the server speaking. Any other JSON is an echo.
  const upstream = "error" in inner || "code" in inner ? wordsIn(inner, depth + 1) : [];
  return [withoutQuotations(`${text.slice(0, start)}…${text.slice(end)}`), ...upstream];
}

function wordsIn(value: unknown, depth: number): string[] {
  if (depth > DEEPEST) return [];
  if (typeof value === "string") return wordsInText(value, depth);
  if (Array.isArray(value)) return value.flatMap((item) => wordsIn(item, depth + 1));
  return Object.entries(Object(value)).flatMap(([field, inner]) => {
    if (LABELS.test(field) && inner !== null) return typeof inner === "object" ? [] : [`${field}=${inner}`];
    return PROSE.test(field) ? wordsIn(inner, depth + 1) : [];
  });
}

/** Without those single words too, but for codes. A tool may be named `flagged`, and a property `context_length`. */
export function withoutNames(words: string): string {
  return words.replace(/(?<!\b(?:code|type|status|message)['"]?: ?)(['"`])[\w.:/[\]-]+\1/g, "…");
}

/** What an error body says itself, on one line: its messages, and its codes as `name=value`. Empty only if it is. */
export function ownWords(body: string): string {
  if (!body.trim()) return "";
  // A gateway's error page may hold any words.
  if (/^\s*<(!doctype|html|head|body|p)\b/i.test(body)) return "a web page";
  return oneLine(wordsIn(body.slice(0, MAX_BODY_CHARS), 0).join(" ")).slice(0, MAX_CHARS) || "no message";
}
