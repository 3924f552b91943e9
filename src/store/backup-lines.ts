// The bounds on a backup's lines, which keep a damaged or foreign file from using up the memory.

/** An unsent file of 50 MB takes 67 MB as base64. */
const MAX_MEGABYTES = 100;
export const MAX_LINE_BYTES: number = MAX_MEGABYTES * 2 ** 20;
export const TOO_LONG: string = `longer than ${MAX_MEGABYTES} MB`;
/** The line, its rows, a row, and a field of bytes. */
const MAX_DEPTH = 4;
/** A batch ends at a million characters, and a field takes at least six. */
const MAX_VALUES = 400_000;
const NEWLINE = 0x0a;

/** Unlike `node:readline`, it gives up on a line as soon as that is too long. */
export async function* boundedLines(chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  let pieces: Buffer[] = [];
  let [bytes, number] = [0, 1];
  for await (const chunk of chunks) {
    for (let start = 0; start < chunk.length; ) {
      const found = chunk.indexOf(NEWLINE, start);
      const end = found < 0 ? chunk.length : found;
      pieces.push(chunk.subarray(start, end));
      bytes += end - start;
      if (bytes > MAX_LINE_BYTES) throw new Error(`line ${number} is ${TOO_LONG}`);
      if (found < 0) break;
      const line = Buffer.concat(pieces).toString();
      [pieces, bytes, start] = [[], 0, end + 1];
      number++;
      yield line;
    }
  }
  if (bytes) yield Buffer.concat(pieces).toString();
}

/** `JSON.parse`, after a look at the brackets: each one would become an object many times its size. */
export function parseLine(text: string, number: number): unknown {
  let [depth, values, inString] = [0, 0, false];
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (char === '"') inString = !inString;
    else if (inString) at += char === "\\" ? 1 : 0;
    else if (char === "]" || char === "}") depth--;
    else if (char === "[" || char === "{" || char === ",") {
      if (char !== "," && ++depth > MAX_DEPTH)
        throw new Error(`line ${number} is nested more than ${MAX_DEPTH} levels deep`);
      if (++values > MAX_VALUES) throw new Error(`line ${number} holds more than ${MAX_VALUES} values`);
    }
  }
  try {
    return JSON.parse(text);
  } catch {
    // The parser's message quotes the data.
    throw new Error(`line ${number} is not valid JSON`);
  }
}
