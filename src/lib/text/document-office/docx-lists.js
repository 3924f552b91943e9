// Word restarts a list by giving one item a list of its own, and the items after it count on from there though they
// still name the old one. anydoc counts each list apart, so those items are moved to the new one.
import { edited, elementsIn, escaped, prefixed, within } from "./xml.js";

/** @typedef {import("./xml.js").Element} Element */

/** @type {(parent: Element, name: string) => string} */
const settingOf = (parent, name) => prefixed(within(parent, name)[0], "val");

/** @type {(xml: string, parts: { numbering: string, styles: string }, prefix: string) => string} */
export function withRestartsFollowed(xml, { numbering, styles }, prefix) {
  if (!numbering.includes("startOverride")) return xml;
  const lists = new Map(elementsIn(numbering, "num").map((list) => [prefixed(list, "numId"), list]));
  const byStyle = new Map(elementsIn(styles, "style").map((style) => [prefixed(style, "styleId"), style]));
  /** By the definition that they share. @type {Map<string, string>} */
  const restarted = new Map();
  return edited(xml, {
    pPr(settings) {
      const name = settingOf(settings, "pStyle");
      const source = settingOf(settings, "numId") ? settings : byStyle.get(name);
      const list = source && lists.get(settingOf(source, "numId"));
      if (!list) return undefined;
      const definition = settingOf(list, "abstractNumId");
      if (within(list, "startOverride").length) restarted.set(definition, prefixed(list, "numId"));
      const id = restarted.get(definition);
      if (!id || within(list, "lvlOverride").length) return undefined;
      /** @type {(setting: string, value: string) => string} */
      const tag = (setting, value) => (value ? `<${prefix}${setting} ${prefix}val="${escaped(value)}"/>` : "");
      const item = tag("ilvl", settingOf(source, "ilvl")) + tag("numId", id);
      return `<${prefix}pPr>${tag("pStyle", name)}<${prefix}numPr>${item}</${prefix}numPr></${prefix}pPr>`;
    },
  });
}
