// A PDF's text, with what was filled in and noted on it, and an account of what could not be read.
// It runs in the parser's process only.
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { getDocumentProxy } from "unpdf";
import { withAnnotations } from "./document-pdf-annotations.js";

/** @typedef {import("./document-job.ts").Extracted} Extracted */
/** @typedef {import("./document-job.ts").Loss} Loss */
/** @typedef {import("./document-job.ts").PageLoss} PageLoss */
/** @typedef {Awaited<ReturnType<typeof getDocumentProxy>>} Pdf */

/** A scanner's stamp or a page number is shorter than this. */
const SPARSE_CHARS = 50;
/** Glyph numbers that were taken for characters: controls, private or unassigned ones, and the rarest ideographs. */
const NONSENSE = /[^\P{Cc}\s]|[\p{Co}\p{Cn}\ufffd\u3400-\u4dbf]/gu;
const GARBLED = { chars: 3, share: 0.03 };
/** Word writes a list's bullet as one private character. */
const BULLET = /^\p{Co}(?=\s)/gmu;
/** Browsers print some ideographs as the radicals that look the same, which no search would find. */
const RADICAL = /[\u2f00-\u2fd5]/g;
/** PDF.js skips what it cannot read, and tells only its console. */
const SKIPPED =
  /loadFont - |Font ".*" is not available|get(TextContent|ContentStream) - ignoring|Invalid stream|Filter ".*" is not supported/;

/** Adobe's character maps, without which Chinese, Japanese and Korean in a standard font come out as nothing. */
function cMapFolder() {
  const built = new URL("cmaps/", import.meta.url);
  const folder = existsSync(built) ? built : new URL("cmaps/", import.meta.resolve("pdfjs-cmaps/package.json"));
  // PDF.js wants a slash at the end, on Windows too.
  return fileURLToPath(folder).replace(/\\$/, "/");
}

/** @type {(pdf: Pdf, number: number) => Promise<{ text: string, isDamaged: boolean }>} */
async function readPage(pdf, number) {
  let isDamaged = false;
  console.warn = (message) => {
    isDamaged ||= SKIPPED.test(message);
  };
  try {
    const page = await pdf.getPage(number);
    const runs = (await page.getTextContent()).items.filter((item) => "str" in item);
    const text = withAnnotations(runs, await page.getAnnotations());
    page.cleanup();
    // A font that failed is kept, and would fail in silence on the next page.
    if (isDamaged) await pdf.cleanup();
    return { text: text.replace(BULLET, "•").replace(RADICAL, (radical) => radical.normalize("NFKC")), isDamaged };
  } catch {
    return { text: "", isDamaged: true };
  }
}

/** @type {(page: { text: string, isDamaged: boolean }, hasPictures: boolean) => PageLoss | undefined} */
function lossIn({ text, isDamaged }, hasPictures) {
  const { length } = text.trim();
  const nonsense = text.match(NONSENSE)?.length ?? 0;
  if (isDamaged) return "damaged";
  if (!length) return "textless";
  if (nonsense >= Math.max(Math.min(GARBLED.chars, length), GARBLED.share * length)) return "garbled";
  return hasPictures && length < SPARSE_CHARS ? "sparse" : undefined;
}

/** @type {(pdf: Pdf, hasPictures: boolean) => Promise<Loss[]>} */
async function fileLosses(pdf, hasPictures) {
  const [metadata, attachments] = await Promise.all([
    pdf.getMetadata().catch(() => undefined),
    pdf.getAttachments().catch(() => undefined),
  ]);
  const info = /** @type {{ IsXFAPresent?: boolean, IsAcroFormPresent?: boolean }} */ (metadata?.info ?? {});
  /** @type {Loss[]} */
  const losses = [];
  if (info.IsXFAPresent && !info.IsAcroFormPresent) losses.push({ kind: "dynamicForm" });
  if (hasPictures) losses.push({ kind: "pictures" });
  if (attachments) losses.push({ kind: "attachments" });
  return losses;
}

/** @type {(bytes: Buffer, job: import("./document-job.ts").ParserJob) => Promise<Extracted>} */
export async function readPdf(bytes, { maxChars, readingSeconds }) {
  // A picture's dictionary is never compressed or encrypted, so this finds them without decoding any.
  const hasPictures = /\/Subtype\s*\/Image\b/.test(bytes.toString("latin1"));
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 1, cMapUrl: cMapFolder() });
  /** @type {Map<PageLoss, number[]>} */
  const lost = new Map();
  let text = "";
  for (let number = 1; number <= pdf.numPages; number++) {
    const isOver = text.length > maxChars || process.uptime() > readingSeconds;
    const page = isOver ? undefined : await readPage(pdf, number);
    const kind = page ? lossIn(page, hasPictures) : "unread";
    if (kind)
      lost
        .set(kind, lost.get(kind) ?? [])
        .get(kind)
        ?.push(number);
    if (page) text += `${page.text.replace(/[^\P{Cc}\s]/gu, "\ufffd")}\n\n`;
  }
  const losses = [...lost].map(([kind, pages]) => ({ kind, pages }));
  return { title: "", text, losses: [...losses, ...(await fileLosses(pdf, hasPictures))] };
}
