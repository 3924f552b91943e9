// The zip that every office file is, opened within a limit on what it unpacks to.
import { posix } from "node:path";
import { unescape as decodePercents } from "node:querystring";
import { configure, Uint8ArrayReader, Uint8ArrayWriter, ZipReader, ZipWriter } from "@zip.js/zip.js";
import { scanner } from "./xml.js";

/** @typedef {import("@zip.js/zip.js").FileEntry} FileEntry */

const MAX_PARTS = 10_000;
const ENOUGH = new Error("enough");

configure({ useWebWorkers: false });

/** By the byte order mark or the declaration at the start of an XML part. */
function decoderFor(/** @type {Uint8Array} */ bytes) {
  const start = Buffer.from(bytes.subarray(0, 200)).toString("latin1");
  if (/^(\xff\xfe|\xfe\xff)/.test(start)) return new TextDecoder(bytes[0] === 0xff ? "utf-16le" : "utf-16be");
  return new TextDecoder(/^<\?xml[^>]+encoding\s*=\s*["'](?!utf)([\w-]+)/i.exec(start)?.[1]);
}

/** The part that a link in another leads to. @type {(from: string, link: string) => string} */
export const linkedPart = (from, link) => posix.resolve("/", posix.dirname(from), link).slice(1);

/** Programs differ in a name's case, slashes and percent signs. @type {(name: string) => string} */
const keyOf = (name) => decodePercents(name).replaceAll("\\", "/").replace(/^\//, "").toLowerCase();

export class Archive {
  /** @type {Map<string, FileEntry>} */
  #entries = new Map();

  /** @type {(bytes: Uint8Array, maxMegabytes: number) => Promise<Archive>} */
  static async open(bytes, maxMegabytes) {
    const archive = new Archive();
    let [size, count] = [0, 0];
    for await (const entry of new ZipReader(new Uint8ArrayReader(bytes)).getEntriesGenerator()) {
      // The stated sizes are enough, since zip.js stops as soon as a part outgrows its own.
      size += entry.uncompressedSize;
      if (size > maxMegabytes * 2 ** 20) throw new Error(`it unpacks to more than ${maxMegabytes} MB`);
      if (++count > MAX_PARTS) throw new Error(`it holds more than ${MAX_PARTS} parts`);
      if (entry.encrypted) throw new Error("it needs a password");
      if (!entry.directory) archive.#entries.set(keyOf(entry.filename), entry);
    }
    return archive;
  }

  /** In lower case. */
  get names() {
    return [...this.#entries.keys()];
  }

  has(/** @type {string} */ name) {
    return this.#entries.has(keyOf(name));
  }

  /** @type {(name: string, take: (text: string) => void) => Promise<void>} */
  async #stream(name, take) {
    /** @type {ReturnType<typeof decoderFor> | undefined} */
    let decoder;
    const write = (/** @type {Uint8Array} */ chunk) => {
      decoder ??= decoderFor(chunk);
      take(decoder.decode(chunk, { stream: true }));
    };
    // Closing a stream that has failed throws on Node 24, and would hide why it failed.
    const options = { checkSignature: true, preventClose: true };
    await this.#entries.get(keyOf(name))?.getData(new WritableStream({ write }), options);
  }

  /** Empty if there is no such part. */
  async text(/** @type {string} */ name) {
    let text = "";
    await this.#stream(name, (piece) => {
      text += piece;
    });
    return text.replace(/^<\?xml[^>]*>/, "");
  }

  /** @type {(name: string, visitors: import("./xml.js").Visitors, isDone?: () => boolean) => Promise<void>} */
  async scan(name, visitors, isDone) {
    const parser = scanner(visitors);
    await this.#stream(name, (piece) => {
      parser.write(piece);
      if (isDone?.()) throw ENOUGH;
    }).catch((error) => {
      if (error !== ENOUGH) throw error;
    });
  }

  /**
   * A new zip with some parts replaced, and with pictures and the like left empty.
   * @type {(replaced: Map<string, string>) => Promise<Uint8Array>}
   */
  async repacked(replaced) {
    const texts = new Map([...replaced].map(([name, text]) => [keyOf(name), text]));
    const writer = new ZipWriter(new Uint8ArrayWriter(), { level: 0 });
    for (const [key, { filename }] of this.#entries) {
      const text = texts.get(key) ?? (/(^mimetype|\.(xml|rels|opf|css))$/.test(key) ? await this.text(filename) : "");
      await writer.add(filename.replaceAll("\\", "/"), new Uint8ArrayReader(new TextEncoder().encode(text)));
    }
    return writer.close();
  }
}
