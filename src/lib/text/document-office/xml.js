// Picks elements out of XML as it streams by, so that a part of many megabytes never stands in memory as a tree.
import { Parser } from "htmlparser2";

/**
 * @typedef {object} Element
 * @property {string} name Without its prefix, which each program chooses for itself.
 * @property {Record<string, string>} attributes
 * @property {(Element | string)[]} children
 * @property {number} start
 * @property {number} end
 */

/**
 * By element name. `<name` hears of the opening tag alone, and the plain name gets the whole element, with all in it.
 * @template [Result=void]
 * @typedef {Record<string, (element: Element) => Result>} Visitors
 */

/** @type {(visitors: Visitors) => Parser} */
export function scanner(visitors) {
  const named = new Map(Object.entries(visitors));
  /** @type {Element[]} */
  const open = [];
  /** @type {Parser} */
  const parser = new Parser(
    {
      onopentag(tag, attributes) {
        const name = tag.slice(tag.indexOf(":") + 1);
        const element = { name, attributes, children: [], start: parser.startIndex, end: parser.endIndex + 1 };
        open.at(-1)?.children.push(element);
        if (open.length || named.has(name)) open.push(element);
        else named.get(`<${name}`)?.(element);
      },
      ontext: (text) => void open.at(-1)?.children.push(text),
      onclosetag() {
        const element = open.pop();
        if (!element) return;
        element.end = parser.endIndex + 1;
        if (!open.length) named.get(element.name)?.(element);
      },
    },
    { xmlMode: true },
  );
  return parser;
}

/** @type {(xml: string, name: string) => Element[]} */
export function elementsIn(xml, name) {
  /** @type {Element[]} */
  const found = [];
  scanner({ [name]: (element) => void found.push(element) }).end(xml);
  return found;
}

/** Puts what a visitor returns in the place of its element, or after its opening tag. */
export function edited(/** @type {string} */ xml, /** @type {Visitors<string | void>} */ edits) {
  let [result, done] = ["", 0];
  /** @type {Visitors} */
  const visitors = {};
  for (const [name, edit] of Object.entries(edits)) {
    visitors[name] = (element) => {
      const replacement = edit(element);
      if (replacement === undefined) return;
      const opening = name.startsWith("<") ? xml.slice(element.start, element.end) : "";
      // An empty element is opened up to take it.
      const filled = opening.endsWith("/>")
        ? `${opening.slice(0, -2)}>${replacement}</${/[^<\s/]+/.exec(opening)}>`
        : opening + replacement;
      result += xml.slice(done, element.start) + filled;
      done = element.end;
    };
  }
  scanner(visitors).end(xml);
  return result + xml.slice(done);
}

/** The outermost elements of that name inside another. @type {(parent: Element, name: string) => Element[]} */
export function within({ children }, name) {
  return children.flatMap((child) => {
    if (typeof child === "string") return [];
    return child.name === name ? [child] : within(child, name);
  });
}

/** An attribute under any prefix. @type {(element: Element | undefined, name: string) => string} */
export function prefixed(element, name) {
  return Object.entries(element?.attributes ?? {}).find(([key]) => key.endsWith(`:${name}`))?.[1] ?? "";
}

/** @type {(node: Element | string | undefined) => string} */
export function textIn(node = "") {
  return typeof node === "string" ? node : node.children.map(textIn).join("");
}

/** @type {(text: string) => string} */
export const escaped = (text) => text.replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);
