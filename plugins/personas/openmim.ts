// Openmim's customization.json, as a persona.
import { describeError, storable, z } from "skald-bot/plugin";
import { MAX_NOTICE_CHARS, MAX_PROMPT_CHARS, type Notices, type Persona } from "./persona.ts";

const PROMPT = "prompts.system_prompt_template";

/** Of two paths for one notice, the first counts. */
const NOTICE_PATHS: [path: string, notice: keyof Notices][] = [
  ["messages.start_text", "hello"],
  ["guest.placeholder", "working"],
  ["llm.guest_thinking", "working"],
  ["guest.error_reply", "failed"],
  ["llm.guest_error_reply", "failed"],
  ["commands.mute.muted", "muted"],
  ["commands.mute.unmuted", "unmuted"],
  ["commands.quiet.enabled", "quiet"],
  ["commands.quiet.disabled", "unquiet"],
];

/** Its markers, placeholders and tags. A model that was told of them would write them into its answers. */
const MECHANICS =
  /(?<!\{)\{(?:sep|sticker_pre|sticker_suf|available_emojis|example_emoji|tool_list)\}|\[(?:REFUSE|MSG|STICKER|TOOL|REACTION)\b|<(?:current_)?msg\b|\bfile_ids?\b/;

/** A section about the mechanics goes whole. One that only touches on them loses those lines. */
function withoutMechanics(template: string): string {
  const sections = storable(template)
    .replace(/\r\n?/g, "\n")
    .split(/^(?=#{1,3} )/m);
  const kept = sections.map((section, index) => {
    const lines = section.split("\n");
    const others = lines.filter((line) => !MECHANICS.test(line));
    const isAboutThem = (lines.length - others.length) * 5 >= lines.filter((line) => line.trim()).length - 1;
    return index > 0 && others.length < lines.length && isAboutThem ? "" : others.join("\n");
  });
  return kept
    .join("")
    .replace(/\{\{|\}\}/g, (doubled) => doubled.slice(1))
    .trim();
}

function isBranch(value: unknown): value is Record<string, unknown> {
  return z.record(z.string(), z.unknown()).safeParse(value).success;
}

function textAt(file: unknown, path: string): string | undefined {
  const found = path.split(".").reduce((value, key) => (isBranch(value) ? value[key] : undefined), file);
  return typeof found === "string" && found.trim() ? found : undefined;
}

/** The widest paths under which nothing is used. */
function unusedIn(branch: Record<string, unknown>, used: string[], prefix = ""): string[] {
  return Object.entries(branch).flatMap(([key, value]) => {
    const path = prefix + key;
    if (used.includes(path)) return [];
    return isBranch(value) && used.some((one) => one.startsWith(`${path}.`)) ? unusedIn(value, used, `${path}.`) : path;
  });
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`it is not valid JSON: ${describeError(error)}`);
  }
}

/** Throws with the cause. */
export function parseCustomization(text: string): { persona: Persona; unused: string[] } {
  const file = parseJson(text);
  if (!isBranch(file)) throw new Error("it must hold one JSON object.");
  const template = textAt(file, PROMPT);
  const prompt = withoutMechanics(template ?? "");
  if (prompt.length > MAX_PROMPT_CHARS) throw new Error(`its ${PROMPT} has more than ${MAX_PROMPT_CHARS} characters.`);
  const [notices, used]: [Notices, string[]] = [{}, template ? [PROMPT] : []];
  for (const [path, notice] of NOTICE_PATHS) {
    const words = textAt(file, path);
    if (!words || notices[notice] || words.length > MAX_NOTICE_CHARS) continue;
    notices[notice] = storable(words).trim();
    used.push(path);
  }
  return { persona: { title: "Openmim", prompt, notices }, unused: unusedIn(file, used) };
}
