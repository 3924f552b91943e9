import { readFileSync, statSync } from "node:fs";
import { parse as parseDotenv } from "dotenv";
import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { decodeUtf8 } from "../text/decode.ts";
import { describeError, SetupError } from "../util/errors.ts";

const MAX_BYTES = 1_000_000;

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

/** Says what is wrong without quoting the file, which holds keys. */
function syntaxProblem(text: string, { error, offset, length }: ParseError): string {
  const stray = /[“”‘’：，｛｝【】\u00a0\u3000\u200b']/.exec(text.slice(offset, offset + length))?.[0];
  const cause = printParseErrorCode(error).replace(/\B[A-Z]/g, " $&");
  const hint = stray
    ? `. Replace ${JSON.stringify(stray)} (U+${stray.charCodeAt(0).toString(16).padStart(4, "0")}) with plain JSON punctuation`
    : cause.includes("Escape")
      ? ". Write a backslash as \\\\"
      : "";
  return `line ${lineAt(text, offset)}: ${cause.toLowerCase()}${hint}`;
}

function repeatedKey(node: Node): Node | undefined {
  const names = node.type === "object" ? (node.children ?? []).map((property) => property.children?.[0]) : [];
  const repeated = names.find((name, index) => names.findIndex((other) => other?.value === name?.value) < index);
  return repeated ?? node.children?.map(repeatedKey).find(Boolean);
}

/** Reads a JSON object that may have comments, trailing commas and a byte order mark. */
export function readConfigFile(path: string): Record<string, unknown> {
  const text = readText(path);
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) throw new SetupError(`${path}, ${syntaxProblem(text, errors[0])}.`);
  if (!root) throw new SetupError(`${path} is empty. Write {} in it, delete it, or run \`skald init\`.`);
  if (root.type !== "object") throw new SetupError(`${path} must hold one JSON object: { "KEY": "value" }.`);
  const repeated = repeatedKey(root);
  if (repeated) {
    throw new SetupError(`${path}, line ${lineAt(text, repeated.offset)}: duplicate key ${repeated.value}. Keep one.`);
  }
  return getNodeValue(root);
}

/** Reads a `.env` file. A line that the parser would skip or overrule in silence is an error. */
export function readEnvFile(path: string): Record<string, string> {
  const text = readText(path);
  const values = parseDotenv(text);
  const continuations = new Set(Object.values(values).flatMap((value) => value.split("\n").slice(1)));
  const seen = new Map<string, string>();
  text.split(/\r\n?|\n/).forEach((line, index) => {
    if (/^\s*(#|$)/.test(line) || continuations.has(line.replace(/["'`]\s*$/, ""))) return;
    const [name, value = ""] = Object.entries(parseDotenv(line))[0] ?? [];
    const where = `${path}, line ${index + 1}`;
    if (name === undefined) throw new SetupError(`${where}: expected KEY=value, with a plain "=".`);
    if (/^[“”‘’]/.test(value)) throw new SetupError(`${where}: replace the curly quotes around ${name} with ".`);
    if (seen.get(name) && seen.get(name) !== value) throw new SetupError(`${where}: duplicate key ${name}. Keep one.`);
    seen.set(name, value);
  });
  return values;
}
