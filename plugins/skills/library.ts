// The operator's skills: a folder each under LOCAL_SKILL_ROOT.
import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { describeError, type Logger } from "skald-bot/plugin";
import { checkSize, decodeSkill, parseSkill, type Skill } from "./format.ts";

export interface LibrarySkill extends Skill {
  folder: string;
}

export interface Shelf {
  skills: LibrarySkill[];
  broken: { folder: string; cause: string }[];
}

export interface SkillFile {
  path: string;
  bytes: Uint8Array;
}

const MAX_FILES = 200;
const MAX_MEGABYTES = 10;

/** Reads the folders again at each use, so that a new or edited skill needs no restart. */
export class Library {
  readonly #parsed = new Map<string, { version: string; skill: Promise<Skill> }>();
  readonly #reported = new Set<string>();
  #looking: Promise<LibrarySkill[]> | undefined;

  constructor(
    readonly root: string,
    private readonly log: Logger,
  ) {}

  async #read(folder: string): Promise<Skill> {
    const path = join(folder, "SKILL.md");
    const { size, ctimeMs } = await stat(path);
    checkSize(size);
    const version = `${size} ${ctimeMs}`;
    const known = this.#parsed.get(folder);
    if (known?.version === version) return known.skill;
    const skill = readFile(path).then((bytes) => parseSkill(decodeSkill(bytes)));
    this.#parsed.set(folder, { version, skill });
    return skill;
  }

  async scan(): Promise<Shelf> {
    const { skills, broken }: Shelf = { skills: [], broken: [] };
    const entries = await readdir(this.root, { withFileTypes: true }).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "ENOENT") broken.push({ folder: this.root, cause: describeError(error) });
      return [];
    });
    const names = entries.filter((entry) => !entry.isFile() && !entry.name.startsWith(".")).map(({ name }) => name);
    for (const folder of names.sort().map((name) => join(this.root, name))) {
      try {
        const skill = await this.#read(folder);
        const rival = skills.find(({ name }) => name === skill.name);
        if (rival) throw new Error(`${rival.folder} is named ${skill.name} too.`);
        skills.push({ ...skill, folder });
      } catch (error) {
        broken.push({ folder, cause: describeError(error) });
      }
    }
    return { skills, broken };
  }

  /** The skills that work. Each fault of the others is logged once. */
  skills(): Promise<LibrarySkill[]> {
    // Turns that begin together share one look at the disk.
    this.#looking ??= this.#look().finally(() => {
      this.#looking = undefined;
    });
    return this.#looking;
  }

  async #look(): Promise<LibrarySkill[]> {
    const { skills, broken } = await this.scan();
    for (const { folder, cause } of broken) {
      if (!this.#reported.has(folder + cause)) this.log.warn({ folder, cause }, "a broken skill is skipped");
      this.#reported.add(folder + cause);
    }
    return skills;
  }
}

/** Links and hidden files are left out: they may lead to, or be, the operator's secrets. */
async function* pathsIn(folder: string, prefix = ""): AsyncGenerator<string> {
  for (const entry of await readdir(join(folder, prefix), { withFileTypes: true })) {
    if (entry.name.startsWith(".")) continue;
    if (entry.isDirectory()) yield* pathsIn(folder, `${prefix}${entry.name}/`);
    if (entry.isFile()) yield prefix + entry.name;
  }
}

/** What a skill's folder holds beside `SKILL.md`. */
export async function filesIn(folder: string, signal: AbortSignal): Promise<SkillFile[]> {
  const files: SkillFile[] = [];
  let size = 0;
  for await (const path of pathsIn(folder)) {
    if (path === "SKILL.md") continue;
    size += (await stat(join(folder, path))).size;
    if (files.length === MAX_FILES || size > MAX_MEGABYTES * 2 ** 20) {
      throw new Error(`the skill has more than ${MAX_FILES} files or ${MAX_MEGABYTES} MB`);
    }
    files.push({ path, bytes: await readFile(join(folder, path), { signal }) });
  }
  return files;
}
