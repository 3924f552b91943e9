// What OpenDocument's texts, sheets and slides have in common.
import { comment } from "./lines.js";
import { textIn, within } from "./xml.js";

/** @typedef {import("./xml.js").Element} Element */

/** @type {(note: Element) => string} */
export function commentIn(note) {
  return comment(textIn(within(note, "creator")[0]), within(note, "p").map(wordsIn).join(""));
}

/** @type {(node: Element | string) => string} */
export function wordsIn(node) {
  if (typeof node === "string") return node;
  if (["ruby-text", "page-number", "page-count"].includes(node.name)) return "";
  if (node.name === "annotation") return commentIn(node);
  if (node.name === "s" || node.name === "tab") return " ";
  const words = node.children.map(wordsIn).join("");
  const address = node.name === "a" && node.attributes["xlink:href"];
  if (address && address !== words && !address.startsWith("#")) return `${words} (${address})`;
  return ["p", "h", "line-break"].includes(node.name) ? `${words}\n` : words;
}

/** A sheet or a slide is hidden by its style. Returns the visitor of styles, which fills `names`. */
export function hidingStyles(/** @type {Set<string | undefined>} */ names) {
  return (/** @type {Element} */ style) => {
    const hides = [...within(style, "table-properties"), ...within(style, "drawing-page-properties")].some(
      ({ attributes }) => attributes["table:display"] === "false" || attributes["presentation:visibility"] === "hidden",
    );
    if (hides) names.add(style.attributes["style:name"]);
  };
}
