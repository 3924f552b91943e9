// What the files of Word, Excel and PowerPoint have in common.
import { posix } from "node:path";
import { linkedPart } from "./archive.js";
import { elementsIn, textIn } from "./xml.js";

/** @typedef {{ id: string, type: string, target: string }} Relation The type is its address's last word. */

/** @type {(archive: import("./archive.js").Archive, part: string) => Promise<Relation[]>} */
export async function relationsOf(archive, part) {
  const xml = await archive.text(posix.join(posix.dirname(part), "_rels", `${posix.basename(part)}.rels`));
  return elementsIn(xml, "Relationship").map(({ attributes: { Id = "", Type = "", Target = "", TargetMode } }) => ({
    id: Id,
    type: posix.basename(Type),
    target: TargetMode === "External" ? Target : linkedPart(part, Target),
  }));
}

/** @type {(relations: Relation[], ...types: string[]) => string[]} */
export function targetsOf(relations, ...types) {
  return relations.filter(({ type }) => types.includes(type)).map(({ target }) => target);
}

/** Phonetic guides, deleted words, settings, and the copy of a text box that is kept for older programs. */
const UNSEEN = new Set(["rPh", "rt", "del", "moveFrom", "pPr", "Fallback"]);

/** @type {(node: import("./xml.js").Element | string) => string} */
export function wordsIn(node) {
  if (typeof node === "string" || UNSEEN.has(node.name)) return "";
  if (node.name === "t") return textIn(node);
  if (node.name === "br" || node.name === "tab") return " ";
  return node.children.map(wordsIn).join("") + (node.name === "p" ? "\n" : "");
}
