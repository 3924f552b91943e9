// Finding tools by words, and saying in a few hundred characters what there is to find.
import { stemmer } from "stemmer";
import type { ToolSpec } from "../api/model.ts";
import { clip } from "../lib/text/clip.ts";

const MAX_QUERY_CHARS = 500;
const NAME_WEIGHT = 3;
const PARAMETER_WEIGHT = 0.3;
/** A match this much weaker than the best would only cost tokens. */
const WEAKEST_SHARE = 0.4;

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}`;
const RUN = new RegExp(String.raw`([${UNSPACED}]+)|[[\p{L}\p{N}]--[${UNSPACED}]]+`, "gv");

/** Stems of words, with `camelCase` taken apart. Chinese needs no dictionary as characters and their pairs. */
function termsOf(text: string): string[] {
  const plain = text.normalize("NFKC");
  const runs = `${plain} ${plain.replace(/(?<=[a-z])(?=[A-Z])/g, " ")}`.toLowerCase().matchAll(RUN);
  return [...runs].flatMap(([run, unspaced]) =>
    unspaced ? [...run].flatMap((character, at, all) => [character, character + (all[at + 1] ?? "")]) : stemmer(run),
  );
}

const known = new WeakMap<ToolSpec, Map<string, number>>();

function weightsOf(spec: ToolSpec): Map<string, number> {
  const weighed = (text: string, weight: number): [string, number][] => termsOf(text).map((term) => [term, weight]);
  const parameters = Object.entries(Object(spec.parameters.properties));
  const weights =
    known.get(spec) ??
    new Map([
      ...parameters.flatMap(([name, one]) => weighed(`${name} ${Object(one).description ?? ""}`, PARAMETER_WEIGHT)),
      ...weighed(spec.description ?? "", 1),
      ...weighed(spec.name, NAME_WEIGHT),
    ]);
  known.set(spec, weights);
  return weights;
}

/** The best first. Tools that the query names in full are all that it gets. */
export function matchesOf(query: string, specs: ToolSpec[]): ToolSpec[] {
  const asked = query.slice(0, MAX_QUERY_CHARS);
  const words = asked.split(/[^\w-]+/);
  const isNamed = (name: string): boolean => name.includes("_") && words.includes(name);
  const named = specs.filter(({ name }) => isNamed(name) || isNamed(partsOf(name).short));
  if (named.length) return named;

  const scored = specs.map((spec) => ({ spec, weights: weightsOf(spec), score: 0 }));
  for (const term of new Set(termsOf(asked))) {
    const holders = scored.filter(({ weights }) => weights.has(term));
    const rarity = Math.log(1 + specs.length / holders.length);
    for (const holder of holders) holder.score += rarity * (holder.weights.get(term) ?? 0);
  }
  scored.sort((one, other) => other.score - one.score || one.spec.name.length - other.spec.name.length);
  const weakest = WEAKEST_SHARE * (scored[0]?.score ?? 0);
  return scored.filter(({ score }) => score > weakest).map(({ spec }) => spec);
}

/** `notes__search` is `search`, of the family `notes__`. */
function partsOf(name: string): { family: string; short: string } {
  const at = name.indexOf("__");
  return at < 0 ? { family: "", short: name } : { family: name.slice(0, at + 2), short: name.slice(at + 2) };
}

/** The words of many names take far less room than the names, and still tell all that they are about. */
function abridged(head: string, names: string[], maxChars: number): string {
  const line = head + [...new Set(names.join(" ").split(/[ _-]+/))].join(" ");
  return line.length > maxChars ? `${line.slice(0, maxChars - 1).replace(/\w*$/, "")}…` : line;
}

/** A line for each family, within its share of the room. */
export function overviewOf(specs: ToolSpec[], maxChars: number): string {
  const families = new Map<string, string[]>();
  for (const { family, short } of specs.map(({ name }) => partsOf(name))) {
    if (!families.has(family)) families.set(family, []);
    families.get(family)?.push(short);
  }
  // The short lines come first, and leave what they do not need to the long ones.
  const lines = [...families]
    .map(([family, names]) => {
      const head = family ? `${family}* (${names.length}): ` : "";
      return { head, names, whole: head + names.join(", ") };
    })
    .sort((one, other) => one.whole.length - other.whole.length);
  let room = maxChars;
  const fitted = lines.map(({ head, names, whole }, index) => {
    const share = Math.max(head.length, Math.floor(room / (lines.length - index)) - 1);
    const line = whole.length > share ? abridged(head, names, share) : whole;
    room -= line.length + 1;
    return line;
  });
  return clip(fitted.join("\n"), maxChars);
}
