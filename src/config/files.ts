import { readFileSync, statSync } from "node:fs";
import { parse as parseDotenv } from "dotenv";
import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode, visit } from "jsonc-parser";
import { describeError, SetupError } from "../lib/errors.ts";
import { MAX_DEPTH, TOO_DEEP } from "../lib/nesting.ts";
import { decodeUtf8 } from "../lib/text/decode.ts";

const MAX_BYTES = 1_000_000;
const SYNTAX = { allowTrailingComma: true, allowEmptyContent: true };
const CLOSING_QUOTE = /["'`]\s*(#.*)?$/;

function readText(path: string): string {
  try {
    if (statSync(path).size > MAX_BYTES) throw new Error("it is larger than 1 MB");
    const text = decodeUtf8(readFileSync(path), "it");
    if (text.includes("\0")) throw new Error("it is not UTF-8 text. Save it again with the encoding UTF-8.");
    return text;
  } catch (error) {
    throw new SetupError(`Cannot read ${path}: ${describeError(error)}`);
  }
}

function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split(/\r\n?|\n/).length;
}

function hintFor(cause: string, token: string): string {
  const stray = /[“”‘’：，｛｝【】\u00a0\u3000\u200b']/.exec(token)?.[0];
  if (stray) {
    const code = stray.charCodeAt(0).toString(16).padStart(4, "0");
    return `. Replace ${JSON.stringify(stray)} (U+${code}) with plain JSON punctuation`;
  }
  if (token.startsWith("```")) return ". Remove the ``` lines around the JSON";
  if (cause.includes("escape")) return ". Write a backslash as \\\\";
  if (cause === "invalid symbol") return '. Put keys and text in "double quotes", and start comments with //';
  return "";
}

/** Says what is wrong without quoting the file, which holds keys. */
function syntaxProblem(text: string, { error, offset, length }: ParseError): string {
  const cause = printParseErrorCode(error)
    .replace(/\B[A-Z]/g, " $&")
    .toLowerCase();
  return `line ${lineAt(text, offset)}: ${cause}${hintFor(cause, text.slice(offset, offset + length))}`;
}

function repeatedKey(node: Node): Node | undefined {
  const names = node.type === "object" ? (node.children ?? []).map((property) => property.children?.[0]) : [];
  const seen = new Set<unknown>();
  const repeated = names.find((name) => seen.size === seen.add(name?.value).size);
  return repeated ?? node.children?.map(repeatedKey).find(Boolean);
}

/** The parser recurses, so it is stopped on its way down. Counting brackets would miss how it recovers from errors. */
function checkDepth(path: string, text: string): void {
  let depth = 0;
  const enter = (offset: number): void => {
    if (++depth > MAX_DEPTH) throw new SetupError(`${path}, line ${lineAt(text, offset)}: ${TOO_DEEP}.`);
  };
  const leave = (): void => void depth--;
  visit(text, { onObjectBegin: enter, onArrayBegin: enter, onObjectEnd: leave, onArrayEnd: leave }, SYNTAX);
}

/** Reads a JSON object that may have comments, trailing commas and a byte order mark. */
export function readConfigFile(path: string): Record<string, unknown> {
  const text = readText(path);
  checkDepth(path, text);
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, SYNTAX);
  if (errors[0]) throw new SetupError(`${path}, ${syntaxProblem(text, errors[0])}.`);
  if (!root) throw new SetupError(`${path} is empty. Write {} in it, delete it, or run \`skald init\`.`);
  if (root.type !== "object") throw new SetupError(`${path} must hold one JSON object: { "KEY": "value" }.`);
  const repeated = repeatedKey(root);
  if (repeated) {
    throw new SetupError(`${path}, line ${lineAt(text, repeated.offset)}: duplicate key ${repeated.value}. Keep one.`);
  }
  return getNodeValue(root);
}

/** Why the value on a line is probably not the one that its author meant. */
function doubtAbout(name: string, value: string, line: string): string | undefined {
  const written = line.replace(/^[^=:]*[=:]\s*/, "");
  if (/^[“”‘’]/.test(written)) return `replace the curly quotes around ${name} with "`;
  if (/^["'`]/.test(written) && value === written.trim()) return `the quotes around ${name} are not closed at its end`;
  if (/^[^"'`#][^#]*(?<!\s)#/.test(written)) return `# starts a comment, so put ${name} in quotes`;
  if (/\$\{\w+\}/.test(value) && !written.startsWith("'")) return `variables are not expanded, so write ${name} out`;
  return undefined;
}

export interface EnvFile {
  values: Record<string, string>;
  /** What is wrong with a variable. The file serves other programs too, so this matters only for our own keys. */
  doubts: Map<string, string>;
}

/** Reads a `.env` file, and notes what the parser would skip, cut or overrule in silence. */
export function readEnvFile(path: string): EnvFile {
  const text = readText(path);
  const values = parseDotenv(text);
  const continuations = new Set(Object.values(values).flatMap((value) => value.split("\n").slice(1)));
  const seen = new Map<string, string>();
  const doubts = new Map<string, string>();
  text.split(/\r\n?|\n/).forEach((line, index) => {
    if (/^\s*(#|$)/.test(line) || continuations.has(line) || continuations.has(line.replace(CLOSING_QUOTE, ""))) return;
    const [name, value = ""] = Object.entries(parseDotenv(line))[0] ?? [];
    const where = `${path}, line ${index + 1}`;
    if (name === undefined) throw new SetupError(`${where}: expected KEY=value, with a plain "=".`);
    const repeated = seen.get(name) && seen.get(name) !== value;
    const doubt = repeated ? `duplicate key ${name}. Keep one` : doubtAbout(name, values[name] ?? "", line);
    if (doubt) doubts.set(name, `${where}: ${doubt}.`);
    seen.set(name, value);
  });
  return { values, doubts };
}
