// The Agent Skills format: YAML front matter, then instructions in Markdown.
import { decodeText, oneLine, setting, storable } from "skald-bot/plugin";
import * as z from "zod";
import { SkillError } from "./texts.ts";

export interface SkillSummary {
  name: string;
  description: string;
  /** The environment variables that its scripts need. */
  secrets: string[];
}

export interface Skill extends SkillSummary {
  instructions: string;
  /** The whole `SKILL.md`. */
  source: string;
}

/** A group's own skill is one stored value, which must fit its limit even when escaped. */
const MAX_KILOBYTES = 400;
export const MAX_SKILL_BYTES: number = MAX_KILOBYTES * 1024;
const MAX_FRONT_MATTER_CHARS = 8000;
const MAX_DEPTH = 100;
const FENCE = /^---[ \t]*$/;
/** Variables that change how programs start. */
const SYSTEM_VARIABLE = /^(PATH|HOME|SHELL|ENV|IFS|TMPDIR|LANG|NODE_OPTIONS|(LD_|LC_|BASH|PYTHON).*)$/;

const secretName = z
  .string()
  .regex(/^[A-Z][A-Z\d_]{0,39}$/)
  .refine((name) => !SYSTEM_VARIABLE.test(name));

const frontMatter = z.object({
  name: z
    .string()
    .transform(foldName)
    .pipe(z.string().regex(/^[\p{L}\p{N}][\p{L}\p{N}_-]{0,63}$/u)),
  description: z.string().transform(oneLine).pipe(z.string().min(1).max(1024)),
  secrets: setting
    .list(secretName)
    .refine((names) => names.length <= 10)
    .default([]),
});

export function foldName(name: string): string {
  return name.normalize("NFKC").trim().toLowerCase();
}

export function checkSize(bytes: number): void {
  if (bytes > MAX_SKILL_BYTES) throw new SkillError((words) => words.tooLarge(MAX_KILOBYTES));
}

export function decodeSkill(bytes: Uint8Array): Promise<string> {
  return decodeText(bytes, { name: "SKILL.md" }).catch(() => {
    throw new SkillError((words) => words.notUtf8);
  });
}

/** Building the values recurses, so the depth is first read off the syntax, a token at a time. */
async function isTooDeep(text: string): Promise<boolean> {
  const { CST, Lexer, Parser } = await import("yaml");
  const parser = new Parser();
  for (const token of new Lexer().lex(text)) {
    Array.from(parser.next(token));
    if (parser.stack.filter(CST.isCollection).length > MAX_DEPTH) return true;
  }
  return false;
}

async function readFrontMatter(text: string): Promise<SkillSummary> {
  if (text.length > MAX_FRONT_MATTER_CHARS)
    throw new SkillError((words) => words.longFrontMatter(MAX_FRONT_MATTER_CHARS));
  if (await isTooDeep(text)) throw new SkillError((words) => words.deepFrontMatter(MAX_DEPTH));
  const { parse, YAMLParseError } = await import("yaml");
  let fields: unknown;
  try {
    // In this schema every value is text, so a skill may be named 2048.
    fields = parse(text, { schema: "failsafe", logLevel: "error" });
  } catch (error) {
    const line = (error instanceof YAMLParseError && error.linePos?.[0].line) || 1;
    throw new SkillError((words) => words.badYaml(line));
  }
  const parsed = frontMatter.safeParse(fields);
  if (parsed.success) return parsed.data;
  const field = (parsed.error.issues[0]?.path[0] ?? "name") as keyof SkillSummary;
  throw new SkillError((words) => words[field]);
}

/** Throws `SkillError`. */
export async function parseSkill(text: string): Promise<Skill> {
  checkSize(Buffer.byteLength(text));
  const lines = storable(text)
    .trim()
    .split(/\r\n?|\n/);
  const end = lines.findIndex((line, index) => index > 0 && FENCE.test(line));
  if (!FENCE.test(lines[0] ?? "") || end < 0) throw new SkillError((words) => words.noFrontMatter);
  // Text copied from a page has no-break spaces, which YAML does not take for spaces.
  const summary = await readFrontMatter(lines.slice(0, end).join("\n").replaceAll("\u00a0", " "));
  const instructions = lines
    .slice(end + 1)
    .join("\n")
    .trim();
  if (!instructions) throw new SkillError((words) => words.noBody);
  return { ...summary, instructions, source: lines.join("\n") };
}
