/** A one-page PDF around a content stream. It has no cross-reference table, which readers rebuild. */
export function pdfWith(stream: Buffer, filter = "") {
  const font = "/Resources<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>";
  const head = `%PDF-1.4
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 200]/Contents 4 0 R${font}>>endobj
4 0 obj<</Length ${stream.length}${filter}>>stream\n`;
  return Buffer.concat([Buffer.from(head), stream, Buffer.from("\nendstream endobj\ntrailer<</Root 1 0 R>>\n%%EOF")]);
}

export const pdfSaying = (words: string) => pdfWith(Buffer.from(`BT /F1 12 Tf 20 100 Td (${words}) Tj ET`));

/** 你好 in GBK. */
export const GBK_HELLO = Buffer.from("c4e3bac3", "hex");

export const HELVETICA = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>";

/** A font that is not embedded, and whose characters only Adobe's maps know. */
export const cidFont = (encoding: string, ordering: string) =>
  `<</Type/Font/Subtype/Type0/BaseFont/Song/Encoding/${encoding}/DescendantFonts[<</Type/Font/Subtype/CIDFontType0
  /BaseFont/Song/CIDSystemInfo<</Registry(Adobe)/Ordering(${ordering})/Supplement 2>>
  /FontDescriptor<</Type/FontDescriptor/FontName/Song/Flags 6>>>>]>>`;

export const utf16Hex = (text: string) => Buffer.from(text, "utf16le").swap16().toString("hex");
export const line = (shown: string, y = 100, font = "F1") => `BT /${font} 12 Tf 20 ${y} Td ${shown} Tj ET\n`;

interface Page {
  content: string;
  filter?: string;
  /** Known to the content as F2. */
  font?: string;
  annotations?: string[];
}

/** `more` are further objects, numbered from 100. */
export function pdfOf(pages: Page[], { catalog = "", more = [] as string[] } = {}) {
  const objects = more.map((body, at) => `${100 + at} 0 obj${body}endobj`);
  let next = 200;
  const put = (body: string) => {
    objects.push(`${++next} 0 obj${body}endobj`);
    return `${next} 0 R`;
  };
  const kids = pages.map(({ content, filter = "", font = HELVETICA, annotations = [] }) => {
    const stream = put(`<</Length ${content.length}${filter}>>stream\n${content}\nendstream `);
    const notes = annotations.map((body) => put(`<</Type/Annot${body}>>`)).join(" ");
    const fonts = `/Resources<</Font<</F1 ${HELVETICA}/F2 ${font}>>>>`;
    return put(`<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 200]/Contents ${stream}/Annots[${notes}]${fonts}>>`);
  });
  return Buffer.from(`%PDF-1.4
1 0 obj<</Type/Catalog/Pages 2 0 R${catalog}>>endobj
2 0 obj<</Type/Pages/Kids[${kids.join(" ")}]/Count ${kids.length}>>endobj
${objects.join("\n")}
trailer<</Root 1 0 R>>\n%%EOF`);
}
