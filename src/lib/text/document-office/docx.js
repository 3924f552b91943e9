// Word's texts. What anydoc passes over is first written into the text, or set before it.
import { codePoint } from "dingbat-to-unicode";
import { withRestartsFollowed } from "./docx-lists.js";
import { comment, marginLine, raised } from "./lines.js";
import { relationsOf, targetsOf, wordsIn } from "./ooxml.js";
import { proseText } from "./prose.js";
import { edited, elementsIn, escaped, prefixed, textIn } from "./xml.js";

/** Most of a long file's markup is looks, for which anydoc would take memory. */
const LOOKS = "rFonts sz szCs lang color spacing kern ind jc shd tcBorders tcMar tcW vAlign proofErr".split(" ");

/** Such as the ticked boxes of a form. @type {(symbol: import("./xml.js").Element) => string} */
function symbolOf(symbol) {
  const code = Number.parseInt(prefixed(symbol, "char").replace(/^f0/i, ""), 16);
  return codePoint(prefixed(symbol, "font"), code)?.string ?? (code > 0xff ? String.fromCharCode(code) : "\ufffd");
}

/** @type {import("./index.js").Reader} */
export async function readDocx(archive, main) {
  const relations = await relationsOf(archive, main);
  const related = (/** @type {string} */ type) => archive.text(targetsOf(relations, type)[0] ?? "");
  const definitions = { numbering: await related("numbering"), styles: await related("styles") };
  const comments = elementsIn(await related("comments"), "comment");
  const byId = new Map(comments.map((note) => [prefixed(note, "id"), note]));
  /** @type {Set<import("../document-job.ts").FileLoss>} */
  const lost = new Set();
  const losing = (/** @type {import("../document-job.ts").FileLoss} */ kind) => () => void lost.add(kind);

  /** @type {Map<string, string>} */
  const parts = new Map();
  for (const part of [main, ...targetsOf(relations, "footnotes", "endnotes")]) {
    const xml = await archive.text(part);
    const prefix = /<(\w+:)?(?:document|footnotes|endnotes)\b/.exec(xml)?.[1] ?? "";
    const words = (/** @type {string} */ text) => `<${prefix}t xml:space="preserve">${escaped(text)}</${prefix}t>`;
    let isRaised = false;
    const edits = edited(xml, {
      ...Object.fromEntries(LOOKS.map((name) => [name, () => ""])),
      "<r"() {
        isRaised = false;
      },
      "<vertAlign"(alignment) {
        isRaised = prefixed(alignment, "val") === "superscript";
      },
      t: (text) => (isRaised ? words(raised(textIn(text))) : undefined),
      sym: (symbol) => words(symbolOf(symbol)),
      ruby: (ruby) => words(wordsIn(ruby)),
      commentReference(reference) {
        const note = byId.get(prefixed(reference, "id"));
        return note && words(comment(prefixed(note, "author"), wordsIn(note)));
      },
      "<ins": losing("trackedChanges"),
      "<del": losing("trackedChanges"),
      "<moveFrom": losing("trackedChanges"),
      "<altChunk": losing("attachments"),
    });
    parts.set(part, withRestartsFollowed(edits, definitions, prefix));
  }

  /** @type {Set<string>} */
  const margins = new Set();
  for (const { type, target } of relations.filter(({ type }) => type === "header" || type === "footer")) {
    margins.add(
      marginLine(
        type,
        elementsIn(await archive.text(target), "p")
          .map(wordsIn)
          .join(""),
      ),
    );
  }
  const text = [...margins].join("") + proseText(await archive.repacked(parts), "docx");
  return { title: "", text, losses: [...lost].map((kind) => ({ kind })) };
}
