// OpenDocument's texts and slides. What anydoc would run into the words around it is first set apart.
import { marginLine, raised, slideHeading, withSpeakerNotes } from "./lines.js";
import { commentIn, hidingStyles, wordsIn } from "./odf.js";
import { proseText } from "./prose.js";
import { edited, escaped, within } from "./xml.js";

/** @typedef {import("./xml.js").Element} Element */

const PRESENTATION = "urn:oasis:names:tc:opendocument:xmlns:presentation:1.0";

/** @type {(xml: string) => string} */
function withPlainRuns(xml) {
  /** @type {Set<string | undefined>} */
  const raising = new Set();
  return edited(xml, {
    "ruby-text": () => "",
    "page-number": () => "",
    style(style) {
      const position = within(style, "text-properties")[0]?.attributes["style:text-position"] ?? "";
      if (/^(super|[1-9])/.test(position)) raising.add(style.attributes["style:name"]);
    },
    "<span"({ attributes, end }) {
      const start = xml.slice(end, end + 2);
      return raising.has(attributes["text:style-name"]) ? raised(start).slice(0, -start.length) : undefined;
    },
  });
}

/** anydoc finds only the boxes that hang on a paragraph, and these hang on the page. @type {(xml: string) => string} */
function withPageBoxes(xml) {
  if (!xml.includes('anchor-type="page"')) return xml;
  const inParagraph = (/** @type {Element} */ { attributes, start, end }) =>
    attributes["text:anchor-type"] === "page" ? `<text:p>${xml.slice(start, end)}</text:p>` : undefined;
  return edited(xml, { frame: inParagraph, "custom-shape": inParagraph, rect: inParagraph, g: inParagraph });
}

/** @type {(text: string, role: string) => string} */
function box(text, role) {
  const content = `<draw:text-box><text:p>${escaped(text)}</text:p></draw:text-box>`;
  return `<draw:frame xmlns:presentation="${PRESENTATION}" presentation:class="${role}">${content}</draw:frame>`;
}

/** @type {import("./index.js").Reader} */
export async function readOdt(archive, main) {
  const original = await archive.text(main);
  const xml = edited(withPlainRuns(withPageBoxes(original)), { annotation: (note) => escaped(commentIn(note)) });
  /** @type {Set<string>} */
  const margins = new Set();
  const margin = (/** @type {Element} */ element) => void margins.add(marginLine(element.name, wordsIn(element)));
  await archive.scan("styles.xml", { header: margin, footer: margin });
  const text = [...margins].join("") + proseText(await archive.repacked(new Map([[main, xml]])), "odt");
  return { title: "", text, losses: original.includes("<text:changed-region") ? [{ kind: "trackedChanges" }] : [] };
}

/** @type {import("./index.js").Reader} */
export async function readOdp(archive, main) {
  /** @type {Set<string | undefined>} */
  const hiding = new Set();
  let slides = 0;
  const xml = edited(withPlainRuns(await archive.text(main)), {
    style: hidingStyles(hiding),
    annotation: (note) => box(commentIn(note), "text"),
    "<page"({ attributes }) {
      return box(slideHeading(++slides, hiding.has(attributes["draw:style-name"])), "title");
    },
  });
  const text = proseText(await archive.repacked(new Map([[main, xml]])), "odp");
  // Titles are put first on a slide, so the heading went in as one.
  return { title: "", text: withSpeakerNotes(text.replace(/^#+ (?=# Slide )/gm, "")), losses: [] };
}
