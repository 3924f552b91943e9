import { breathe } from "../time.ts";

/** The text of a UTF-8 file, without its byte order mark. Throws a message that names the file otherwise. */
export function decodeUtf8(bytes: Uint8Array, name: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${name} is not UTF-8 text. Save it again with the encoding UTF-8.`);
  }
}

export const BYTES_PER_STEP: number = 2 ** 20;
const EXAMPLES = "gb18030, big5, shift_jis, windows-1252 or utf-16le";

/** The bytes are not text in the encoding that was tried. Another may work. */
export class EncodingError extends Error {
  constructor(problem: string) {
    super(`${problem} Give \`encoding\`, such as ${EXAMPLES}.`);
  }
}

export interface TextSource {
  /** What errors call it. */
  name: string;
  /** A label of the WHATWG Encoding Standard. A byte order mark goes before it. */
  encoding?: string;
}

/**
 * A file's text, by its byte order mark, else its `encoding`, else as UTF-8. Nothing is guessed: bytes that do not fit
 * throw `EncodingError`, or with `lenient` become U+FFFD.
 */
export async function decodeText(
  bytes: Uint8Array,
  { name, encoding }: TextSource,
  { lenient = false }: { lenient?: boolean } = {},
): Promise<string> {
  // Node 20's own decoder misreads windows-1252, GBK, Big5 and EUC-KR.
  const { TextDecoder, getBOMEncoding } = await import("@exodus/bytes/encoding.js");
  const label = getBOMEncoding(bytes) ?? (encoding || "UTF-8");
  try {
    const decoder = new TextDecoder(label, { fatal: !lenient });
    let [text, rest] = ["", bytes];
    for (; rest.length > BYTES_PER_STEP; rest = rest.subarray(BYTES_PER_STEP)) {
      await breathe();
      text += decoder.decode(rest.subarray(0, BYTES_PER_STEP), { stream: true });
    }
    return text + decoder.decode(rest);
  } catch (error) {
    throw new EncodingError(
      error instanceof RangeError
        ? `${name} cannot be read in an unknown encoding, ${label}.`
        : `${name} is not ${label} text.`,
    );
  }
}
