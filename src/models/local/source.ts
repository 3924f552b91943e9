// Which weights `LLM_MODEL` means.
import { closeSync, openSync, readSync } from "node:fs";
import { totalmem } from "node:os";
import { describeError, SetupError } from "../../lib/errors.ts";
import { userPath } from "../../lib/on-request/index.ts";
import type { OnRequest, RequestOptions } from "../../lib/on-request/types.ts";

/** docs/models.md says why these two. The larger one and its window take half of `minMemory`. */
export const DEFAULT_MODELS = [
  { name: "Qwen3 4B", source: "hf:unsloth/Qwen3-4B-Instruct-2507-GGUF:Q4_K_M", bytes: 2.5e9, minMemory: 7.5e9 },
  { name: "Qwen3 1.7B", source: "hf:unsloth/Qwen3-1.7B-GGUF:Q4_K_M", bytes: 1.1e9, minMemory: 0 },
] as const;

const USUAL_QUANT = "Q4_K_M";
const FORMS = "With LLM_PROVIDER=local it is a GGUF file's path or hf:owner/repo:quant; unset, it has a default.";
const ON_HUB = /^(?:hf:(?:\/\/)?|(?:https:\/\/)?(?:hf|huggingface)\.co\/)/i;
const HUB_NAME = /^([\w.-]+\/[\w.-]+)(?::([\w.-]+)|\/(?:(?:blob|resolve)\/main\/)?([^?]+\.gguf)(?:\?.*)?)?\/?$/i;
const PART = /-\d{5}-of-(\d{5})\.gguf$/i;

export type Source = { path: string } | { repo: string; quant: string; file?: string };

/** A container's limit, or else the machine's. Not what is free, so that each start chooses alike. */
export function totalMemory(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Infinity);
}

export function defaultModel(memory: number = totalMemory()): (typeof DEFAULT_MODELS)[number] {
  return DEFAULT_MODELS.find(({ minMemory }) => memory >= minMemory) ?? DEFAULT_MODELS[1];
}

function checkFile(path: string): void {
  const magic = Buffer.alloc(4);
  try {
    const file = openSync(path, "r");
    try {
      readSync(file, magic);
    } finally {
      closeSync(file);
    }
  } catch (error) {
    const { code = "" } = error as NodeJS.ErrnoException;
    const cause = { ENOENT: "there is no such file", EISDIR: "it is a folder" }[code] ?? describeError(error);
    throw new SetupError(`LLM_MODEL names ${path}, but ${cause}. ${FORMS}`);
  }
  if (magic.toString() !== "GGUF") throw new SetupError(`LLM_MODEL names ${path}, which is not a GGUF file. ${FORMS}`);
}

/** Throws `SetupError` for a name of no known form, and for a file that cannot be a model. */
export function sourceOf(model: string = defaultModel().source): Source {
  const plain = model.normalize("NFKC").replace(/\s*:\s*/g, ":");
  if (!ON_HUB.test(plain)) {
    // Windows copies a path with its quotes.
    const path = userPath(model.replace(/^"(.*)"$/, "$1"));
    checkFile(path);
    return { path };
  }
  const [, repo, quant = USUAL_QUANT, file] = HUB_NAME.exec(plain.replace(ON_HUB, "")) ?? [];
  if (!repo) throw new SetupError(`LLM_MODEL = ${JSON.stringify(model)} names no model on Hugging Face. ${FORMS}`);
  return { repo, quant, file };
}

/** A large model is split into numbered files. */
function allParts(path: string): string[] {
  const count = PART.exec(path)?.[1];
  if (!count) return [path];
  const numbers = Array.from({ length: Number(count) }, (_, at) => String(at + 1).padStart(5, "0"));
  return numbers.map((number) => path.replace(PART, `-${number}-of-${count}.gguf`));
}

/** The files of one quantisation. Of `x-Q4_K_M` and `x-UD-Q4_K_M`, the plainer name is meant. */
export function filesOfQuant(paths: string[], quant: string): string[] {
  const ending = new RegExp(`(^|[-_./])${quant.replaceAll(".", "\\.")}\\.gguf$`, "i");
  const [shortest] = paths
    .filter((path) => !/mmproj/i.test(path) && ending.test(path.replace(PART, ".gguf")))
    .sort((one, other) => one.length - other.length || one.localeCompare(other));
  return shortest ? allParts(shortest) : [];
}

/** The path to load, after a download if need be. */
export async function weightsOf(source: Source, onRequest: OnRequest, options: RequestOptions): Promise<string> {
  if ("path" in source) return source.path;
  const { repo, quant, file } = source;
  let offered: string[] = [];
  const choose = (paths: string[]): string[] => {
    offered = paths.filter((path) => /\.gguf$/i.test(path));
    return file ? allParts(file) : filesOfQuant(paths, quant);
  };
  const [first] = await onRequest.files(repo, choose, options);
  if (first) return first;
  const quants = new Set(offered.map((path) => /[^-./]*(?=\.gguf$)/i.exec(path.replace(PART, ".gguf"))?.[0]));
  throw new SetupError(
    quants.size
      ? `${repo} has no ${quant} file. End LLM_MODEL with one of :${[...quants].join(", :")}`
      : `${repo} has no GGUF file. Look for a repository whose name ends in -GGUF.`,
  );
}
