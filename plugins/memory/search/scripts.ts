// Traditional Chinese as simplified, so that either finds the other.
// OpenCC's converter would add 15 MB. Going by context, it could also fold a word in two ways in text and query.
import table from "opencc-js/dict/TSCharacters";

/** Taiwan's forms that OpenCC converts only by their context, or not at all. */
const REGIONAL = "著 着|妳 你";

let simplified: Map<string, string | undefined> | undefined;

function load(): Map<string, string | undefined> {
  const pairs = `${table}|${REGIONAL}`.split("|").map((pair) => pair.split(" "));
  return new Map(pairs.map(([from = "", to]) => [from, to]));
}

export function inOneScript(text: string): string {
  return text.replace(/\p{sc=Han}/gu, (character) => {
    simplified ??= load();
    return simplified.get(character) ?? character;
  });
}
