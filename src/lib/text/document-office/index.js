// Tells an office file or a book by what its zip holds, never by its name. It runs in the parser's process only.
import { ERR_BAD_FORMAT, ERR_EOCDR_NOT_FOUND, ERR_INVALID_UNCOMPRESSED_SIZE } from "@zip.js/zip.js";
import { Archive } from "./archive.js";
import { relationsOf, targetsOf } from "./ooxml.js";
import { elementsIn } from "./xml.js";

/** @typedef {import("../document-job.ts").Extracted} Extracted */
/** @typedef {import("../document-job.ts").ParserJob} ParserJob */
/** @typedef {(archive: Archive, mainPart: string, job: ParserJob) => Promise<Extracted>} Reader */

/** By the main part's root element, or by OpenDocument's media type. @type {Map<string, () => Promise<Reader>>} */
const READERS = new Map([
  ["document", async () => (await import("./docx.js")).readDocx],
  ["workbook", async () => (await import("./xlsx.js")).readXlsx],
  ["presentation", async () => (await import("./pptx.js")).readPptx],
  ["opendocument.text", async () => (await import("./odt.js")).readOdt],
  ["opendocument.spreadsheet", async () => (await import("./ods.js")).readOds],
  ["opendocument.presentation", async () => (await import("./odt.js")).readOdp],
  ["package", async () => (await import("./epub.js")).readEpub],
]);

/** The names of parts that no reader reads. @type {[import("../document-job.ts").FileLoss, RegExp][]} */
const UNREAD = [
  ["pictures", /^(?!docprops\/|thumbnails\/).*\.(png|jpe?g|gif|bmp|tiff?|webp|svg|emf|wmf)$/],
  ["recordings", /\.(mp[34]|m4[av]|mov|wav|wm[av]|avi|ogg|webm)$/],
  // A chart keeps its figures in a workbook too, and those are read.
  ["attachments", /\/embeddings\/(?!.*\.xls[xb]$)|^object \d+$/],
  ["charts", /^object \d+\/content\.xml$/],
];

const DAMAGE = new Map([
  [ERR_BAD_FORMAT, "it is cut short or damaged"],
  [ERR_EOCDR_NOT_FOUND, "it is cut short or damaged"],
  [ERR_INVALID_UNCOMPRESSED_SIZE, "it unpacks to another size than it states"],
]);

/** @type {(archive: Archive) => Promise<{ kind: string, main: string }>} */
async function identify(archive) {
  if (archive.has("content.xml")) {
    const manifest = await archive.text("META-INF/manifest.xml");
    const kind = /opendocument\.[a-z]+/.exec((await archive.text("mimetype")) + manifest)?.[0] ?? "";
    return { kind, main: "content.xml" };
  }
  const [book] = elementsIn(await archive.text("META-INF/container.xml"), "rootfile");
  const main = book?.attributes["full-path"] ?? targetsOf(await relationsOf(archive, ""), "officeDocument")[0] ?? "";
  if (main.endsWith(".bin")) throw new Error("it is a binary workbook (.xlsb). Save it as .xlsx");
  let kind = "";
  /** @type {import("./xml.js").Visitors} */
  const roots = {};
  for (const root of READERS.keys()) roots[`<${root}`] = () => (kind ||= root);
  await archive.scan(main, roots, () => kind !== "");
  return { kind, main };
}

/** @type {(bytes: Uint8Array, job: ParserJob) => Promise<Extracted>} */
async function read(bytes, job) {
  const archive = await Archive.open(bytes, job.maxUnpackedMegabytes);
  const holds = (/** @type {RegExp} */ pattern) => archive.names.some((name) => pattern.test(name));
  if (/encryption-data/.test(await archive.text("META-INF/manifest.xml"))) throw new Error("it needs a password");
  if (holds(/\.iwa$/)) throw new Error("it is from Pages, Numbers or Keynote. Export it as .docx, .xlsx, .pptx or PDF");
  const { kind, main } = await identify(archive);
  const reader = await READERS.get(kind)?.();
  if (!reader) throw new Error("it is a zip archive of another kind. Send the files in it one by one");
  const { title, text, losses } = await reader(archive, main, job);
  const unread = UNREAD.filter(([loss, pattern]) => holds(pattern) && !losses.some((each) => each.kind === loss));
  return { title, text, losses: [...losses, ...unread.map(([loss]) => ({ kind: loss }))] };
}

/** @type {typeof read} */
export function readOffice(bytes, job) {
  return read(bytes, job).catch((/** @type {Error} */ error) => {
    throw new Error(DAMAGE.get(error.message) ?? error.message);
  });
}
