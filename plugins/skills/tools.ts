// What the model sees of skills.
import { asData, clip, defineTool, describeError, documentText, pageOf, type Tool, type Turn } from "skald-bot/plugin";
import * as z from "zod";
import type { SandboxApi } from "../sandbox/api.ts";
import type { Catalog } from "./catalog.ts";
import { foldName, type Skill, type SkillSummary } from "./format.ts";
import { filesIn } from "./library.ts";
import { texts } from "./texts.ts";

const SKILLS_IN_PROMPT = 12;
const DESCRIPTION_CHARS = 200;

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

/** Copies a skill's files into the sandbox, and says how that went. */
async function copyFiles(name: string, folder: string, sandbox: SandboxApi | undefined, turn: Turn): Promise<string> {
  try {
    const files = await filesIn(folder, turn.signal);
    if (!files.length) return "";
    const paths = clip(files.map(({ path }) => path).join(", "), 400);
    const placed = files.map(({ path, bytes }) => ({ path: `skills/${name}/${path}`, bytes }));
    return (await sandbox?.putFiles(turn, placed))
      ? `Its files are in the sandbox, in skills/${name}/. Run scripts with python3 or sh: ${paths}`
      : `This chat has no sandbox, so its scripts cannot run. use_skill can read its files: ${paths}`;
  } catch (error) {
    turn.signal.throwIfAborted();
    return `Its files could not be copied: ${clip(describeError(error), 300)}`;
  }
}

function missingSecrets({ secrets }: Skill, { chat }: Turn): string {
  const missing = secrets.filter((name) => chat.secret(name) === undefined);
  return missing.length ? `An admin has yet to enter these under Keys in /gadmin: ${missing.join(", ")}` : "";
}

async function fileText(folder: string | undefined, path: string, signal: AbortSignal): Promise<string> {
  const file = folder && (await filesIn(folder, signal)).find((candidate) => candidate.path === path);
  if (!file) throw new Error(`the skill has no file ${path}.`);
  return documentText(file.bytes, { name: path }, signal);
}

/** The rest of a result is for the list of files. */
const INSTRUCTIONS_SHARE = 0.8;

export function skillTools(catalog: Catalog, sandbox: () => SandboxApi | undefined): Tool[] {
  const listSkills = defineTool({
    name: "list_skills",
    description: "List or search skills.",
    parameters: z.object({ query: z.string().optional() }),
    harmless: true,
    async run({ query = "" }, { chat }) {
      const found = matching(await catalog.active(chat), query);
      return found.map(line).join("\n") || "No skills found.";
    },
  });

  const useSkill = defineTool({
    name: "use_skill",
    description: "Load a skill's instructions, or read one of its files.",
    parameters: z.object({ name: z.string(), file: z.string().optional(), page: z.int().min(1).optional() }),
    async run({ name, file, page = 1 }, turn) {
      const skill = await catalog.open(turn.chat, name);
      if (!skill) throw new Error(`this chat has no skill ${name}. See list_skills.`);
      if (file && file !== "SKILL.md")
        return pageOf(file, await fileText(skill.folder, file, turn.signal), page, turn.maxResultChars);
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
    parameters: z.object({ content: z.string().describe("SKILL.md, with name and description front matter") }),
    adminsOnly: true,
    async run({ content }, turn) {
      const { skill, outcome } = await catalog.install(turn, content);
      return texts.en[outcome](skill.name);
    },
  });
}
