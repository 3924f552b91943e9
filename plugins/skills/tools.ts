// What the model sees of skills.
import {
  asData,
  clip,
  defineTool,
  describeError,
  documentText,
  EncodingError,
  pageOf,
  type Tool,
  type Turn,
} from "skald-bot/plugin";
import * as z from "zod";
import type { SandboxApi } from "../sandbox/api.ts";
import type { Catalog } from "./catalog.ts";
import { pathMeant, pathsIn, readFiles, spellingsOf } from "./files.ts";
import { isSkillFile } from "./folders.ts";
import { foldName, type Skill, type SkillSummary } from "./format.ts";
import { texts } from "./texts.ts";

const SKILLS_IN_PROMPT = 12;
const DESCRIPTION_CHARS = 200;
const NOTICE_CHARS = 100;
const PATHS_CHARS = 400;
/** As a `file`, it asks for the list of them. */
const ALL_FILES = ".";

function line({ name, description }: SkillSummary): string {
  return `- ${name}: ${clip(description, DESCRIPTION_CHARS)}`;
}

export function promptLines(skills: SkillSummary[]): string | undefined {
  if (!skills.length) return undefined;
  const more = skills.length - SKILLS_IN_PROMPT;
  return [
    "Skills. When one fits, load it with use_skill first:",
    ...skills.slice(0, SKILLS_IN_PROMPT).map((skill) => asData(line(skill))),
    ...(more > 0 ? [`list_skills finds ${more} more.`] : []),
  ].join("\n");
}

/** Best first. Chinese has no spaces, so the query is cut into words by Unicode's rules. */
function matching(skills: SkillSummary[], query: string): SkillSummary[] {
  const segments = [...new Intl.Segmenter("zh", { granularity: "word" }).segment(foldName(clip(query, 200)))];
  const words = segments.filter(({ isWordLike }) => isWordLike).map(({ segment }) => segment);
  if (!words.length) return skills;
  const score = ({ name, description }: SkillSummary): number =>
    words.filter((word) => foldName(`${name} ${description}`).includes(word)).length;
  return skills.filter(score).sort((a, b) => score(b) - score(a));
}

function someOf(paths: string[]): string {
  const all = paths.join(", ");
  if (all.length <= PATHS_CHARS) return all;
  return `${clip(all, PATHS_CHARS)} (${paths.length} files; use_skill with file "${ALL_FILES}" lists them all)`;
}

/** Copies a skill's files into the sandbox, and says how that went. */
async function copyFiles(name: string, folder: string, sandbox: SandboxApi | undefined, turn: Turn): Promise<string> {
  try {
    const all = await pathsIn(folder);
    if (!all.length) return "";
    const [paths, files] = [someOf(all), await readFiles(folder, all, turn.signal)];
    const placed = files.map(({ path, bytes }) => ({ path: `skills/${name}/${path}`, bytes }));
    return (await sandbox?.putFiles(turn, placed))
      ? `Its files are in the sandbox, in skills/${name}/. Run scripts with python3 or sh: ${paths}`
      : `This chat has no sandbox, so its scripts cannot run. use_skill can read its files: ${paths}`;
  } catch (error) {
    turn.signal.throwIfAborted();
    return `Its files could not be copied: ${clip(describeError(error), 300)}. use_skill can read them, and lists them as file "${ALL_FILES}".`;
  }
}

function missingSecrets({ secrets }: Skill, { chat }: Turn): string {
  const missing = secrets.filter((name) => chat.secret(name) === undefined);
  return missing.length ? `An admin has yet to enter these under Keys in /gadmin: ${missing.join(", ")}` : "";
}

async function fileText(folder: string | undefined, spellings: string[], signal: AbortSignal): Promise<string> {
  const paths = folder ? await pathsIn(folder) : [];
  if (spellings.includes(ALL_FILES)) return paths.join("\n");
  const path = pathMeant(paths, spellings);
  const [file] = folder && path ? await readFiles(folder, [path], signal) : [];
  if (!file) throw new Error(`the skill has no file ${spellings[0]}. It has: ${someOf(paths) || "none"}`);
  return documentText(file.bytes, { name: file.path }, signal).catch((error: unknown) => {
    // This tool takes no encoding.
    throw error instanceof EncodingError ? new Error(`${file.path} is not UTF-8 text. Use it in the sandbox.`) : error;
  });
}

/** The rest of a result is for the list of files. */
const INSTRUCTIONS_SHARE = 0.8;

export function skillTools(catalog: Catalog, sandbox: () => SandboxApi | undefined): Tool[] {
  const listSkills = defineTool({
    name: "list_skills",
    description: "Or search them",
    deferrable: true,
    parameters: z.object({ query: z.string().optional() }),
    harmless: true,
    async run({ query = "" }, { chat, maxResultChars }) {
      const lines = matching(await catalog.active(chat), query).map(line);
      const all = lines.join("\n");
      if (all.length <= maxResultChars) return all || "No skills found.";
      const shown = all
        .slice(0, Math.max(0, maxResultChars - NOTICE_CHARS))
        .split("\n")
        .slice(0, -1);
      return [...shown, `${lines.length - shown.length} more. Find them by a query: a name, or what they do.`].join(
        "\n",
      );
    },
  });

  const useSkill = defineTool({
    name: "use_skill",
    description: "Load it, or one file",
    parameters: z.object({ name: z.string(), file: z.string().optional(), page: z.int().min(1).optional() }),
    async run({ name, file, page = 1 }, turn) {
      const skill = await catalog.open(turn.chat, name);
      if (!skill) throw new Error(`this chat has no skill ${name}. See list_skills.`);
      const spellings = file ? spellingsOf(file, skill.name) : [];
      if (file && !spellings.some(isSkillFile)) {
        return pageOf(
          file,
          turn.chat.redact(await fileText(skill.folder, spellings, turn.signal)),
          page,
          turn.maxResultChars,
        );
      }
      const text = pageOf(skill.name, skill.instructions, page, Math.floor(turn.maxResultChars * INSTRUCTIONS_SHARE));
      if (page > 1) return text;
      const files = skill.folder && (await copyFiles(skill.name, skill.folder, sandbox(), turn));
      return [text, files, missingSecrets(skill, turn)].filter(Boolean).join("\n\n");
    },
  });

  return [listSkills, useSkill];
}

export function addSkillTool(catalog: Catalog): Tool {
  return defineTool({
    name: "add_skill",
    description: "Install a skill for this chat.",
    deferrable: true,
    parameters: z.object({ content: z.string().describe("SKILL.md, with name and description front matter") }),
    adminsOnly: true,
    async run({ content }, turn) {
      const { skill, outcome } = await catalog.install(turn, content);
      return texts.en[outcome](skill.name);
    },
  });
}
