// What a skill's folder holds beside its `SKILL.md`.
import { readdir, readFile, stat } from "node:fs/promises";
import { join, posix } from "node:path";
import { isSkillFile } from "./folders.ts";
import { foldName } from "./format.ts";

export interface SkillFile {
  path: string;
  bytes: Uint8Array;
}

const MAX_FILES = 200;
const MAX_MEGABYTES = 10;

/** Links and hidden files are left out: they may lead to, or be, the operator's secrets. */
export async function pathsIn(folder: string, prefix = ""): Promise<string[]> {
  const paths: string[] = [];
  for (const entry of await readdir(join(folder, prefix), { withFileTypes: true })) {
    const path = prefix + entry.name;
    if (entry.name.startsWith(".") || isSkillFile(path)) continue;
    if (entry.isDirectory()) paths.push(...(await pathsIn(folder, `${path}/`)));
    if (entry.isFile()) paths.push(path);
  }
  return paths;
}

/** A path as the model wrote it, from the skill's folder. It may have used the sandbox's, or Windows' slashes. */
export function spellingsOf(given: string, skill: string): string[] {
  const path = posix.normalize(given.trim().replaceAll("\\", "/"));
  const inSandbox = `skills/${skill}/`;
  return foldName(path).startsWith(inSandbox) ? [given, path, path.slice(inSandbox.length)] : [given, path];
}

/** Skills written on macOS or Windows name their files in any letter case. An exact match goes first. */
export function pathMeant(paths: string[], spellings: string[]): string | undefined {
  const folded = spellings.map(foldName);
  return spellings.find((path) => paths.includes(path)) ?? paths.find((path) => folded.includes(foldName(path)));
}

export async function readFiles(folder: string, paths: string[], signal: AbortSignal): Promise<SkillFile[]> {
  if (paths.length > MAX_FILES) throw new Error(`there are more than ${MAX_FILES} files`);
  const files: SkillFile[] = [];
  let size = 0;
  for (const path of paths) {
    size += (await stat(join(folder, path))).size;
    if (size > MAX_MEGABYTES * 2 ** 20) throw new Error(`there is more than ${MAX_MEGABYTES} MB to read`);
    files.push({ path, bytes: await readFile(join(folder, path), { signal }) });
  }
  return files;
}
