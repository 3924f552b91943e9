// Finds the skills in a folder that is either one skill or a whole collection.
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { describeError } from "skald-bot/plugin";

export interface Found {
  /** The paths of the `SKILL.md` files, the shallowest and the visible first. */
  files: string[];
  broken: { folder: string; cause: string }[];
  /** How many folders were read. */
  visited: number;
}

const MAX_DEPTH = 6;
const MAX_FOLDERS = 2000;
const NO_SKILLS_IN = [".git", "node_modules"];

export const isSkillFile = (name: string): boolean => name.toLowerCase() === "skill.md";

const hiddenLast = (a: string, b: string): number =>
  Number(a.startsWith(".")) - Number(b.startsWith(".")) || (a < b ? -1 : 1);

async function look(folder: string): Promise<{ file?: string; inside: string[] }> {
  const entries = await readdir(folder, { withFileTypes: true });
  const [file] = entries
    .map(({ name }) => name)
    .filter(isSkillFile)
    .sort();
  // Links are not followed, since a cloned one may lead anywhere. Hidden folders are: `.claude/skills` is common.
  const names = entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
  // A skill's subfolders are its own files, but some collections have a SKILL.md at the top too.
  const inside = names.filter((name) => (file ? name === "skills" : !NO_SKILLS_IN.includes(name)));
  return { file: file && join(folder, file), inside: inside.sort(hiddenLast).map((name) => join(folder, name)) };
}

export async function findSkills(top: string): Promise<Found> {
  const found: Found = { files: [], broken: [], visited: 0 };
  const unreadable = (folder: string, error: unknown): undefined =>
    void found.broken.push({ folder, cause: describeError(error) });
  let level = [top];
  for (let depth = 0; level.length && depth <= MAX_DEPTH && found.visited < MAX_FOLDERS; depth++) {
    const folders = level.splice(0, MAX_FOLDERS - found.visited);
    found.visited += folders.length;
    const looked = await Promise.all(folders.map((folder) => look(folder).catch((error) => unreadable(folder, error))));
    found.files.push(...looked.flatMap((one) => one?.file ?? []));
    level = [...level, ...looked.flatMap((one) => one?.inside ?? [])];
  }
  if (level.length) {
    found.broken.push({
      folder: top,
      cause: `Only ${MAX_FOLDERS} folders and ${MAX_DEPTH} levels are searched for skills.`,
    });
  } else if (!found.files.length && !found.broken.length) {
    found.broken.push({ folder: top, cause: "There is no SKILL.md in it." });
  }
  return found;
}
