// PowerPoint's slides. anydoc runs them together, so each first gets a text box that names it.
import { comment, raised, slideHeading, withSpeakerNotes } from "./lines.js";
import { relationsOf, targetsOf, wordsIn } from "./ooxml.js";
import { proseText } from "./prose.js";
import { edited, elementsIn, escaped, prefixed, textIn, within } from "./xml.js";

const DRAWING = "http://schemas.openxmlformats.org/drawingml/2006/main";

/** @type {(slide: string, heading: string) => string} */
function withHeading(slide, heading) {
  const prefix = /<(\w+:)?spTree/.exec(slide)?.[1] ?? "";
  const paragraph = `<p xmlns="${DRAWING}"><pPr><buNone/></pPr><r><t>${escaped(heading)}</t></r></p>`;
  let isRaised = false;
  return edited(slide, {
    "<spTree": () => `<${prefix}sp><${prefix}txBody>${paragraph}</${prefix}txBody></${prefix}sp>`,
    "<r"() {
      isRaised = false;
    },
    "<rPr"({ attributes }) {
      isRaised = Number.parseInt(attributes.baseline ?? "", 10) > 0;
    },
    t: (text) => (isRaised ? `<t xmlns="${DRAWING}">${escaped(raised(textIn(text)))}</t>` : undefined),
  });
}

/** @type {import("./index.js").Reader} */
export async function readPptx(archive, main) {
  const relations = await relationsOf(archive, main);
  /** @type {Map<string, string>} */
  const parts = new Map();
  const [list] = elementsIn(await archive.text(main), "sldIdLst");
  const slides = list ? within(list, "sldId") : [];
  for (const [index, slide] of slides.entries()) {
    const part = relations.find(({ id }) => id === prefixed(slide, "id"))?.target ?? "";
    const xml = await archive.text(part);
    let heading = slideHeading(index + 1, /<(\w+:)?sld\s[^>]*\bshow=["'](0|false)/.test(xml));
    for (const comments of targetsOf(await relationsOf(archive, part), "comments")) {
      await archive.scan(comments, {
        cm(note) {
          heading += comment("", textIn(within(note, "text")[0]) || wordsIn(note));
        },
      });
    }
    parts.set(part, withHeading(xml, heading));
  }
  const text = proseText(await archive.repacked(parts), "pptx");
  const isWhole = (text.match(/^# Slide \d/gm)?.length ?? 0) >= slides.length;
  return { title: "", text: withSpeakerNotes(text), losses: isWhole ? [] : [{ kind: "damagedParts" }] };
}
