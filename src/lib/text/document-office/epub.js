// A book's chapters, in reading order.
import { Parser } from "htmlparser2";
import { linkedPart } from "./archive.js";
import { proseText } from "./prose.js";
import { elementsIn, escaped, textIn } from "./xml.js";

const UNSEEN = new Set(["rt", "rp", "script"]);

/**
 * Books often hold loose HTML, and anydoc skips a chapter that is not XML. Ruby is dropped on the way, and raised
 * text is marked, since both would run into the words beside them.
 * @type {(html: string) => string}
 */
function wellFormed(html) {
  let [xml, unseen] = ["", 0];
  const plain = (/** @type {string} */ tag) => /[a-z][a-z\d-]*$/.exec(tag)?.[0] ?? "span";
  /** @type {Partial<import("htmlparser2").Handler>} */
  const writer = {
    onopentag(tag, attributes) {
      if (UNSEEN.has(tag)) unseen++;
      const kept = Object.entries(attributes).filter(([name]) => /^[a-z][a-z-]*$/.test(name));
      xml += `<${plain(tag)}${kept.map(([name, value]) => ` ${name}="${escaped(value)}"`).join("")}>`;
      if (tag === "sup" || attributes["epub:type"] === "noteref") xml += "^";
    },
    ontext(text) {
      if (!unseen) xml += escaped(text);
    },
    onclosetag(tag) {
      if (UNSEEN.has(tag)) unseen--;
      xml += `</${plain(tag)}>`;
    },
  };
  new Parser(writer, { recognizeSelfClosing: true, recognizeCDATA: true }).end(html);
  return xml.includes("<body") ? xml : `<html><body>${xml}</body></html>`;
}

/** @type {import("./index.js").Reader} */
export async function readEpub(archive, main) {
  const xml = await archive.text(main);
  const files = new Map(
    elementsIn(xml, "item").map(({ attributes: { id, href = "" } }) => [id, linkedPart(main, href)]),
  );
  const chapters = elementsIn(xml, "itemref").map(({ attributes }) => files.get(attributes.idref) ?? "");
  // Books with no DRM list their scrambled fonts there too.
  const locked = elementsIn(await archive.text("META-INF/encryption.xml"), "CipherReference");
  if (locked.some(({ attributes }) => /\.x?html?$/i.test(attributes.URI ?? ""))) throw new Error("it is locked by DRM");

  const parts = new Map([[main, xml]]);
  for (const chapter of chapters) {
    parts.set(chapter, wellFormed(await archive.text(chapter)));
  }
  return {
    title: textIn(elementsIn(xml, "title")[0]),
    text: proseText(await archive.repacked(parts), "epub").replace(/\^\^+(?=\S)/g, "^"),
    losses: chapters.every((chapter) => archive.has(chapter)) ? [] : [{ kind: "damagedParts" }],
  };
}
