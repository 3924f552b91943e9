// Bytes to text, for every plugin that reads pages or files.
import { oneLine, sliceWhole } from "./clip.ts";
import { decodeText, EncodingError } from "./decode.ts";
import type { Extracted, Loss } from "./document-job.ts";
import { describeLoss } from "./document-losses.ts";
import { MAX_CHARS, parse } from "./document-process.ts";
import { inEachLocale, type Label } from "./locale.ts";

export { decodeText, EncodingError };

export interface ParsedDocument {
  /** A page's title, or else the name. */
  title: string;
  /** Says in brackets what could not be read. */
  text: string;
  /** The same, for people. Unset if nothing was lost. */
  loss?: Label;
}

export interface DocumentSource {
  /** What errors call it. */
  name: string;
  /** With its `charset`, if one was declared. */
  mimeType?: string;
  /** Such as `gb18030`. It goes before a declared charset, and a byte order mark goes before both. */
  encoding?: string;
}

const TOO_LONG: Loss = { kind: "tooLong" };
/** How far into a file its kind and its charset are looked for. */
const START_BYTES = 4096;
const ZIP = "PK\x03\x04";
/** The container of Office 97-2003, in which newer files are also wrapped when they get a password. */
const COMPOUND_FILE = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";

async function extractAs(
  format: "pdf" | "office",
  bytes: Uint8Array,
  name: string,
  signal: AbortSignal,
): Promise<Extracted> {
  const read = await parse(format, bytes, name, signal);
  if (read.text) return read;
  const causes = read.losses.map((loss) => describeLoss(loss, "en"));
  throw new Error([`${name} has no text that can be extracted.`, ...causes].join(" "));
}

function compoundFileError(bytes: Uint8Array, name: string): Error {
  const isLocked = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).includes(
    Buffer.from("EncryptedPackage", "utf16le"),
  );
  return new Error(
    isLocked
      ? `${name} needs a password. Save a copy without one.`
      : `${name} is in an old binary format, such as .doc, .xls, .ppt or .wps. Save it as .docx, .xlsx, .pptx or PDF.`,
  );
}

function declaredCharset(start: string, mimeType: string, isHtml: boolean): string | undefined {
  const inside =
    /^<\?xml[^<>]+encoding\s*=\s*["']([\w-]+)/i.exec(start) ??
    /<meta[^<>]+charset\s*=\s*["']?([\w-]+)/i.exec(isHtml || /xml/.test(mimeType) ? start : "");
  // A declaration that could be read byte by byte is wrong if it says UTF-16.
  return /charset=["']?([\w-]+)/i.exec(mimeType)?.[1] ?? inside?.[1]?.replace(/^utf-16.*/i, "utf-8");
}

async function extract(bytes: Uint8Array, source: DocumentSource, signal: AbortSignal): Promise<Extracted> {
  const { name, mimeType = "", encoding } = source;
  const start = Buffer.from(bytes.subarray(0, START_BYTES)).toString("latin1");
  if (start.startsWith(ZIP)) return extractAs("office", bytes, name, signal);
  if (start.startsWith(COMPOUND_FILE)) throw compoundFileError(bytes, name);
  const isPdf = /\.pdf$/i.test(name) ? start.includes("%PDF-") : start.startsWith("%PDF-");
  if (isPdf || /^application\/pdf/i.test(mimeType)) return extractAs("pdf", bytes, name, signal);

  // Many sites' "Export to Excel" gives a page under that name.
  const isDisguised = /\.(doc|xls)x?$/i.test(name) && /<(html|table)[\s>]/i.test(start) && !/<Workbook/.test(start);
  const isHtml =
    isDisguised || (mimeType ? /^(text\/html|application\/xhtml)/i.test(mimeType) : /\.html?$/i.test(name));
  const declared = encoding ? undefined : declaredCharset(start, mimeType, isHtml);
  const binary = (): Error =>
    new EncodingError(
      `${name} holds NUL bytes, like a binary file. Only text, code, CSV, HTML, PDF, office files and EPUB can be read. Is it text after all?`,
    );
  // Pages often hold a stray byte, and a browser shows them all the same.
  const lenient = declared !== undefined;
  const text = await decodeText(bytes, { name, encoding: encoding || declared }, { lenient }).catch(
    (error: unknown) => {
      throw start.includes("\0") && !encoding ? binary() : error;
    },
  );
  if (text.slice(0, START_BYTES).includes("\0")) throw binary();
  const read = isHtml ? await parse("html", Buffer.from(text), name, signal) : { title: "", text };
  return { ...read, losses: lenient && read.text.includes("\ufffd") ? [{ kind: "badBytes" }] : [] };
}

/** Like `documentText`, with the title. */
export async function parseDocument(
  bytes: Uint8Array,
  source: DocumentSource,
  signal: AbortSignal,
): Promise<ParsedDocument> {
  const { title, text, losses } = await extract(bytes, source, signal);
  const notice = (loss: Loss): string => `[${describeLoss(loss, "en")}]`;
  // At the start, since whoever reads only the first page must know too.
  const whole = [...losses.map(notice), text].join("\n");
  const ending = whole.length > MAX_CHARS ? `\n${notice(TOO_LONG)}` : "";
  const kept = ending ? sliceWhole(whole, 0, MAX_CHARS - ending.length) + ending : whole;
  const all = ending ? [...losses, TOO_LONG] : losses;
  return {
    title: oneLine(title) || source.name,
    text: kept.replace(/\r\n?/g, "\n"),
    ...(all.length && { loss: inEachLocale((locale) => all.map((loss) => describeLoss(loss, locale)).join("\n")) }),
  };
}

/**
 * Up to a million characters of a text, code, CSV, HTML, PDF, office or EPUB file. Text is UTF-8 unless something says otherwise.
 * Throws with a cause that can be shown.
 */
export async function documentText(bytes: Uint8Array, source: DocumentSource, signal: AbortSignal): Promise<string> {
  return (await parseDocument(bytes, source, signal)).text;
}
