/** The text of a UTF-8 file, without its byte order mark. Throws a message that names the file otherwise. */
export function decodeUtf8(bytes: Uint8Array, name: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${name} is not UTF-8 text. Save it again with the encoding UTF-8.`);
  }
}
