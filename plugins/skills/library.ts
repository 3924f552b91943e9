// The operator's skills: a folder each under LOCAL_SKILL_ROOT, alone or in collections.
import { existsSync } from "node:fs";
import { readdir, readFile, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { describeError, type Logger, SECOND } from "skald-bot/plugin";
import { findSkills, isSkillFile } from "./folders.ts";
import { checkSize, decodeSkill, parseSkill, type Skill } from "./format.ts";

export interface LibrarySkill extends Skill {
  folder: string;
}

export interface Shelf {
  skills: LibrarySkill[];
  broken: { folder: string; cause: string }[];
  /** How many folders were read. */
  visited: number;
}

/** A look through more folders than this would slow every turn, so it serves for a while. */
const LARGE_SHELF = { folders: 50, keptFor: 10 * SECOND };

/** Reads the folders again at each use, so that a new or edited skill needs no restart. */
export class Library {
  readonly #parsed = new Map<string, { version: string; skill: Promise<Skill> }>();
  readonly #reported = new Set<string>();
  #looking: Promise<LibrarySkill[]> | undefined;
  #large: { skills: LibrarySkill[]; at: number } | undefined;

  constructor(
    readonly root: string,
    private readonly log: Logger,
  ) {}

  async #read(path: string): Promise<Skill> {
    const { size, ctimeMs } = await stat(path);
    checkSize(size);
    const version = `${size} ${ctimeMs}`;
    const known = this.#parsed.get(path);
    if (known?.version === version) return known.skill;
    const skill = readFile(path).then(decodeSkill).then(parseSkill);
    this.#parsed.set(path, { version, skill });
    return skill;
  }

  async scan(): Promise<Shelf> {
    const skills = new Map<string, LibrarySkill>();
    const broken: Shelf["broken"] = [];
    const entries = await readdir(this.root, { withFileTypes: true }).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "ENOENT") broken.push({ folder: this.root, cause: describeError(error) });
      return [];
    });
    if (entries.some(({ name }) => isSkillFile(name))) {
      broken.push({ folder: this.root, cause: "A SKILL.md must be in a folder of its own." });
    }
    const folders = entries.filter((entry) => !entry.isFile() && !entry.name.startsWith("."));
    const tops = folders.map(({ name }) => join(this.root, name)).sort();
    const found = await Promise.all(tops.map(findSkills));
    broken.push(...found.flatMap((one) => one.broken));
    // A skill that the operator put here by itself wins over a collection's of the same name.
    const isAlone = (path: string): number => Number(tops.includes(dirname(path)));
    const paths = found.flatMap(({ files }) => files).sort((a, b) => isAlone(b) - isAlone(a));
    for (const path of paths) {
      const folder = dirname(path);
      try {
        const skill = await this.#read(path);
        const rival = skills.get(skill.name);
        if (!rival) skills.set(skill.name, { ...skill, folder });
        // Collections often carry a copy of each skill for each agent.
        else if (rival.source !== skill.source) throw new Error(`${rival.folder} is named ${skill.name} too.`);
      } catch (error) {
        broken.push({ folder, cause: describeError(error) });
      }
    }
    return { skills: [...skills.values()], broken, visited: found.reduce((sum, { visited }) => sum + visited, 0) };
  }

  /** The skills that work. Each fault of the others is logged once. */
  skills(): Promise<LibrarySkill[]> {
    if (this.#large && performance.now() - this.#large.at < LARGE_SHELF.keptFor)
      return Promise.resolve(this.#large.skills);
    // Most bots have no such folder, and an error from `readdir` would cost every turn twenty times as much.
    if (!existsSync(this.root)) return Promise.resolve([]);
    // Turns that begin together share one look at the disk.
    this.#looking ??= this.#look().finally(() => {
      this.#looking = undefined;
    });
    return this.#looking;
  }

  async #look(): Promise<LibrarySkill[]> {
    const { skills, broken, visited } = await this.scan();
    this.#large = visited > LARGE_SHELF.folders ? { skills, at: performance.now() } : undefined;
    for (const { folder, cause } of broken) {
      if (!this.#reported.has(folder + cause)) this.log.warn({ folder, cause }, "a broken skill is skipped");
      this.#reported.add(folder + cause);
    }
    return skills;
  }
}
