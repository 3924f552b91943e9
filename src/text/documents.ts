/** The text of a PDF, a page to a paragraph. Throws with a cause that can be shown. */
export async function pdfText(bytes: Uint8Array, _signal: AbortSignal): Promise<string> {
  const { extractText } = await import("unpdf");
  return (await extractText(new Uint8Array(bytes))).text.join("\n\n");
}
