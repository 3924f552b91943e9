// A persona's file: Markdown that the model is given as it is, under optional YAML front matter.
import { clip, oneLine, storable, z } from "skald-bot/plugin";
import { MAX_NOTICE_CHARS, MAX_PROMPT_CHARS, NOTICES, type Persona } from "./persona.ts";

const FENCE = "---";
const TITLE_CHARS = 40;

const frontMatter = z.strictObject({
  name: z.string().transform(oneLine).optional(),
  notices: z.partialRecord(z.enum(NOTICES), z.string().trim().min(1).max(MAX_NOTICE_CHARS)).optional(),
});

async function readFrontMatter(lines: string[]): Promise<z.output<typeof frontMatter>> {
  const { parse } = await import("yaml");
  // Text copied from a page has no-break spaces, which YAML does not take for spaces.
  const fields: unknown = parse(lines.join("\n").replaceAll("\u00a0", " "), { schema: "failsafe", logLevel: "error" });
  const { data, error } = frontMatter.safeParse(fields || {});
  if (data) return data;
  throw new Error(
    `its front matter takes "name:" and "notices:", with a plain colon and a space. ${oneLine(z.prettifyError(error))}`,
  );
}

/** Throws with the cause. */
export async function parsePersona(text: string, fileName: string): Promise<Persona> {
  const lines = storable(text)
    .trim()
    .split(/\r\n?|\n/)
    .map((line) => line.trimEnd());
  const end = lines[0] === FENCE ? lines.indexOf(FENCE, 1) : undefined;
  if (end === -1) throw new Error("its front matter has no closing --- line.");
  const { name, notices = {} } = end ? await readFrontMatter(lines.slice(0, end)) : {};
  const prompt = lines
    .slice(end ? end + 1 : 0)
    .join("\n")
    .trim();
  if (!prompt) throw new Error("it does not say who the bot is.");
  if (prompt.length > MAX_PROMPT_CHARS) throw new Error(`it has more than ${MAX_PROMPT_CHARS} characters.`);
  return { title: clip(name || fileName, TITLE_CHARS), prompt, notices };
}
