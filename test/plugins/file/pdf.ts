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
