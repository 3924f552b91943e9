// The program that turns a PDF, an office file or a page on its standard input into JSON on its standard output.
// It is type-checked JavaScript, so that Node 20 can run it from the source as well as from the build.
import { buffer } from "node:stream/consumers";
import { Worker } from "node:worker_threads";

/** @typedef {import("./document-job.ts").ParserJob} ParserJob */
/** @typedef {import("./document-job.ts").Extracted} Extracted */

const MAX_TITLE_CHARS = 200;
const TITLE_WITHIN_CHARS = 100_000;

/** @type {ParserJob} */
const job = JSON.parse(process.argv[2] ?? "");

new Worker(new URL("./document-watchdog.js", import.meta.url), { workerData: job }).unref();

/** @type {(bytes: Buffer) => Promise<Extracted>} */
async function pdf(bytes) {
  const { readPdf } = await import("./document-pdf.js");
  return readPdf(bytes, job);
}

/** @type {(bytes: Buffer) => Promise<Extracted>} */
async function office(bytes) {
  const { readOffice } = await import("./document-office/index.js");
  return readOffice(bytes, job);
}

/** @typedef {import("html-to-text").SelectorDefinition} Selector */

/** @type {(names: string, rule: Omit<Selector, "selector">) => Selector[]} */
const each = (names, rule) => names.split(" ").map((selector) => ({ selector, ...rule }));

/** @type {(bytes: Buffer) => Promise<Extracted>} */
async function html(bytes) {
  const { convert } = await import("html-to-text");
  const page = bytes.toString();
  const selectors = [
    ...each("title script style template svg img nav", { format: "skip" }),
    ...each("h1 h2 h3 h4 h5 h6", { options: { uppercase: false } }),
    ...each("tr dt dd", { format: "block", options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } }),
    ...each("td th", { format: "inlineSurround", options: { suffix: " | " } }),
    ...each("a", { options: { ignoreHref: true } }),
  ];
  const baseElements = { selectors: ["title"], returnDomByDefault: false };
  const start = page.slice(0, TITLE_WITHIN_CHARS);
  return {
    title: convert(start, { wordwrap: false, baseElements, limits: { maxBaseElements: 1 } }),
    text: convert(page, { wordwrap: false, selectors }),
    losses: [],
  };
}

/** @type {import("./document-job.ts").ParserResult} */
const result = await { pdf, office, html }[job.format](await buffer(process.stdin)).then(
  // One character past the limit tells the caller that there was more.
  ({ title, text, losses }) => ({
    title: title.slice(0, MAX_TITLE_CHARS),
    text: text.trim().slice(0, job.maxChars + 1),
    losses,
  }),
  (/** @type {Error} */ { name, message }) => ({
    error: name === "PasswordException" ? "it needs a password" : message,
  }),
);
process.stdout.write(JSON.stringify(result), () => process.exit());
