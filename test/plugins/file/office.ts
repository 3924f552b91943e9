// Small office files and books, from the XML of their bodies.
import { crc32, deflateRawSync } from "node:zlib";

const numbers = (size, ...values) =>
  Buffer.concat(values.map((value) => Buffer.from(Uint32Array.of(value).buffer, 0, size)));

/** A part is its content, or `{ packed, size }` for one whose stated size is a lie. */
export function zipOf(parts) {
  const [bodies, listing] = [[], []];
  let offset = 0;
  for (const [path, part] of Object.entries(parts)) {
    const [name, data] = [Buffer.from(path), Buffer.from(part.packed ? "" : part)];
    const packed = part.packed ?? deflateRawSync(data);
    const sizes = numbers(4, crc32(data), packed.length, part.size ?? data.length);
    const head = Buffer.concat([numbers(2, 20, 0x800, 8, 0, 33), sizes, numbers(2, name.length, 0)]);
    bodies.push(Buffer.concat([numbers(4, 0x04034b50), head, name, packed]));
    listing.push(numbers(4, 0x02014b50), numbers(2, 20), head, numbers(2, 0, 0, 0), numbers(4, 0, offset), name);
    offset += bodies.at(-1).length;
  }
  const [directory, count] = [Buffer.concat(listing), bodies.length];
  const end = [
    numbers(4, 0x06054b50, 0),
    numbers(2, count, count),
    numbers(4, directory.length, offset),
    numbers(2, 0),
  ];
  return Buffer.concat([...bodies, directory, ...end]);
}

const OOXML = "http://schemas.openxmlformats.org";
const RELATIONS = `${OOXML}/officeDocument/2006/relationships`;

/** From `[type, target]`, with the ids r0, r1 and so on. */
export function relations(...links) {
  const each = links.map(([type, target], at) => {
    const mode = target.startsWith("http") ? ' TargetMode="External"' : "";
    return `<Relationship Id="r${at}" Type="${RELATIONS}/${type}" Target="${target}"${mode}/>`;
  });
  return `<Relationships xmlns="${OOXML}/package/2006/relationships">${each.join("")}</Relationships>`;
}

const ooxml = (main, parts) => zipOf({ "_rels/.rels": relations(["officeDocument", main]), ...parts });

const WORD = `xmlns:w="${OOXML}/wordprocessingml/2006/main" xmlns:mc="${OOXML}/markup-compatibility/2006"
  xmlns:v="urn:schemas-microsoft-com:vml" xmlns:wps="http://schemas.microsoft.com/office/word/2010/wordprocessingShape"`;

export const run = (text, properties = "") =>
  `<w:r><w:rPr>${properties}</w:rPr><w:t xml:space="preserve">${text}</w:t></w:r>`;
export const paragraph = (text) => `<w:p>${run(text)}</w:p>`;

/** `related` has the content of further parts by their type, such as `footnotes`. */
export function docx(body, related = {}, more = {}) {
  const parts = Object.entries(related).map(([type, xml]) => [
    `word/${type}.xml`,
    `<w:${type} ${WORD}>${xml}</w:${type}>`,
  ]);
  return ooxml("word/document.xml", {
    "word/document.xml": `<w:document ${WORD}><w:body>${body}</w:body></w:document>`,
    "word/_rels/document.xml.rels": relations(...Object.keys(related).map((type) => [type, `${type}.xml`])),
    ...Object.fromEntries(parts),
    ...more,
  });
}

export const textCell = (text, at = "") => `<c ${at && `r="${at}"`} t="inlineStr"><is><t>${text}</t></is></c>`;

/** A cell's style is its place in `formats`, which has the numbers of Excel's own and the codes of others. */
export function xlsx(sheets, { formats = [0] as (number | string)[], strings = "", settings = "", more = {} } = {}) {
  const listed = sheets.map(
    ({ name = "Dues", state = "visible" }, at) => `<sheet name="${name}" state="${state}" r:id="r${at}"/>`,
  );
  const ids = formats.map((format, at) => (typeof format === "number" ? format : 200 + at));
  const codes = formats.map((format, at) =>
    ids[at] < 200 ? "" : `<numFmt numFmtId="${ids[at]}" formatCode='${format}'/>`,
  );
  // In reverse, since a part's name says nothing of its order.
  const paths = sheets.map((_, at) => `worksheets/sheet${sheets.length - at}.xml`);
  const parts = sheets.map(({ rows, before = "", after = "" }, at) => [
    `xl/${paths[at]}`,
    `<worksheet>${before}<sheetData>${rows}</sheetData>${after}</worksheet>`,
  ]);
  return ooxml("xl/workbook.xml", {
    "xl/workbook.xml": `<x:workbook><x:workbookPr ${settings}/><sheets>${listed.join("")}</sheets></x:workbook>`,
    "xl/_rels/workbook.xml.rels": relations(
      ...paths.map((path) => ["worksheet", `/xl/${path}`]),
      ["styles", "styles.xml"],
      ["sharedStrings", "SharedStrings.xml"],
    ),
    "xl/styles.xml": `<styleSheet><numFmts>${codes.join("")}</numFmts><cellStyleXfs><xf numFmtId="9"/></cellStyleXfs>
      <cellXfs>${ids.map((id) => `<xf numFmtId="${id}"/>`).join("")}</cellXfs></styleSheet>`,
    "xl/sharedStrings.xml": `<sst>${strings}</sst>`,
    ...Object.fromEntries(parts),
    ...more,
  });
}

const SLIDES = `xmlns:p="${OOXML}/presentationml/2006/main" xmlns:a="${OOXML}/drawingml/2006/main" xmlns:r="${RELATIONS}"`;

export const shape = (text, role = "") =>
  `<p:sp><p:nvSpPr><p:nvPr>${role && `<p:ph type="${role}"/>`}</p:nvPr></p:nvSpPr>
    <p:txBody><a:p><a:r><a:t>${text}</a:t></a:r></a:p></p:txBody></p:sp>`;

export function pptx(slides, more = {}) {
  const page = (root, shapes, attributes = "") =>
    `<p:${root} ${SLIDES} ${attributes}><p:cSld><p:spTree>${shapes}</p:spTree></p:cSld></p:${root}>`;
  const files = slides.map((_, at) => `slide${slides.length - at}.xml`);
  const parts = slides.flatMap(({ shapes, notes, attributes }, at) => [
    [`ppt/slides/${files[at]}`, page("sld", shapes, attributes)],
    [`ppt/slides/_rels/${files[at]}.rels`, notes ? relations(["notesSlide", `../notes/${files[at]}`]) : relations()],
    [`ppt/notes/${files[at]}`, page("notes", shape(notes, "body"))],
  ]);
  const listed = slides.map((_, at) => `<p:sldId id="${256 + at}" r:id="r${at}"/>`);
  return ooxml("ppt/presentation.xml", {
    "ppt/presentation.xml": `<p:presentation ${SLIDES}><p:sldIdLst>${listed.join("")}</p:sldIdLst></p:presentation>`,
    "ppt/_rels/presentation.xml.rels": relations(...files.map((file) => ["slide", `slides/${file}`])),
    ...Object.fromEntries(parts),
    ...more,
  });
}

const ODF = ["office", "text", "table", "style", "presentation", "draw"]
  .map((prefix) => `xmlns:${prefix}="urn:oasis:names:tc:opendocument:xmlns:${prefix.replace("draw", "drawing")}:1.0"`)
  .join(" ");

export function openDocument(kind: "text" | "spreadsheet" | "presentation", body, styles = "", more = {}) {
  return zipOf({
    mimetype: `application/vnd.oasis.opendocument.${kind}`,
    "content.xml": `<office:document-content ${ODF} xmlns:dc="http://purl.org/dc/elements/1.1/">
      <office:automatic-styles>${styles}</office:automatic-styles>
      <office:body><office:${kind}>${body}</office:${kind}></office:body></office:document-content>`,
    ...more,
  });
}

export const chapter = (body) => `<html xmlns="http://www.w3.org/1999/xhtml"><body>${body}</body></html>`;

/** From the chapters by their file names, in reading order. */
export function epub(chapters, more = {}) {
  const names = Object.keys(chapters);
  const items = names.map(
    (name, at) => `<item id="c${at}" href="${encodeURI(name)}" media-type="application/xhtml+xml"/>`,
  );
  const present = names.filter((name) => chapters[name]).sort();
  return zipOf({
    mimetype: "application/epub+zip",
    "META-INF/container.xml": `<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>
      <rootfile full-path="book/content.opf" media-type="application/oebps-package+xml"/></rootfiles></container>`,
    "book/content.opf": `<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/">
      <metadata><dc:title>Tides</dc:title></metadata><manifest>${items.join("")}</manifest>
      <spine>${names.map((_, at) => `<itemref idref="c${at}"/>`).join("")}</spine></package>`,
    ...Object.fromEntries(present.map((name) => [`book/${name}`, chapters[name]])),
    ...more,
  });
}
