// The personas that groups pick from: those that are shipped, the operator's files, and Openmim's.
import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { clip, decodeText, describeError, type Locale } from "skald-bot/plugin";
import { parsePersona } from "./file.ts";
import type { Persona, Versions } from "./persona.ts";
import { SHIPPED } from "./shipped.ts";

export const OPENMIM = "openmim";
/** /gadmin shows a button for each. */
const MAX_FILES = 60;
const MAX_FILE_BYTES = 256 * 1024;
const FILE_NAME = /^([^.].*?)(?:\.(en|zh(?:[-_]cn)?))?\.(?:md|txt)$/i;

export interface Sources {
  folder: string;
  customization: string;
  /** The operator named these, so their absence is worth a word. */
  named: string[];
}

export function idOf(name: string): string {
  return name.normalize("NFKC").trim().toLowerCase();
}

export class Library {
  personas: ReadonlyMap<string, Versions> = SHIPPED;
  /** What the operator should hear about the files. */
  problems: string[] = [];
  readonly #read = new Map<string, { version: string; result: Promise<Persona> }>();
  /** The parts of Openmim's file that have no effect. */
  #unused: string[] = [];

  constructor(private readonly sources: Sources) {}

  /** Reads what has changed. A file that is broken is skipped. */
  async refresh(): Promise<void> {
    const { folder, customization, named } = this.sources;
    const [personas, problems]: [Map<string, Versions>, string[]] = [new Map(SHIPPED), []];
    const skip = (path: string) => (error: unknown) => {
      if (Object(error).code !== "ENOENT" || named.includes(path))
        problems.push(`${path} is skipped: ${describeError(error)}`);
      return undefined;
    };
    const openmim = await this.#persona(customization, (text) => this.#fromOpenmim(text)).catch(skip(customization));
    if (openmim) {
      personas.set(OPENMIM, { en: openmim });
      if (this.#unused.length)
        problems.push(`These parts of ${customization} have no effect here: ${clip(this.#unused.join(", "), 2000)}`);
    }
    const names = ((await readdir(folder).catch(skip(folder))) ?? []).filter((name) => FILE_NAME.test(name)).sort();
    if (names.length > MAX_FILES) problems.push(`Only the first ${MAX_FILES} files in ${folder} are read.`);
    const own = new Map<string, Versions>();
    for (const name of names.slice(0, MAX_FILES)) {
      const [, stem = "", language = "en"] = FILE_NAME.exec(name) ?? [];
      const locale: Locale = /^zh/i.test(language) ? "zh-CN" : "en";
      const path = join(folder, name);
      const persona = await this.#persona(path, (text) => parsePersona(text, stem)).catch(skip(path));
      if (persona) own.set(idOf(stem), { ...own.get(idOf(stem)), [locale]: persona });
    }
    [this.personas, this.problems] = [new Map([...personas, ...own]), problems];
  }

  async #fromOpenmim(text: string): Promise<Persona> {
    const { persona, unused } = (await import("./openmim.ts")).parseCustomization(text);
    this.#unused = unused;
    return persona;
  }

  async #persona(path: string, parse: (text: string) => Promise<Persona>): Promise<Persona> {
    const { mtimeMs, size } = await stat(path);
    if (size > MAX_FILE_BYTES) throw new Error(`it is larger than ${MAX_FILE_BYTES / 1024} KB.`);
    const [known, version] = [this.#read.get(path), `${mtimeMs} ${size}`];
    if (known?.version === version) return known.result;
    const result = readFile(path).then(decoded).then(parse);
    this.#read.set(path, { version, result });
    return result;
  }
}

function decoded(bytes: Uint8Array): Promise<string> {
  return decodeText(bytes, { name: "it" }).catch(() => {
    throw new Error("it is not UTF-8 text. Save it again with the encoding UTF-8.");
  });
}
