/** Bytes are made in pieces of about this size, so that no step encodes a whole file. */
const PIECE_CHARS = 65_536;

/** `{ chat, section: [records], … }` as indented JSON, written a record at a time. */
export class ExportFile {
  /** The bytes of its records. */
  size = 0;
  readonly #pieces: Buffer[] = [];
  #pending: string;
  #section: string | undefined;

  constructor(title: string) {
    this.#pending = `{\n "chat": ${JSON.stringify(title)}`;
  }

  /** A section's records must come together. Returns the bytes that this one took. */
  add(section: string, record: object): number {
    const lead = section === this.#section ? "," : `${this.#sectionEnd},\n ${JSON.stringify(section)}: [`;
    const text = lead + `\n${JSON.stringify(record, null, 1)}`.replaceAll("\n", "\n  ");
    this.#section = section;
    this.#pending += text;
    if (this.#pending.length > PIECE_CHARS) {
      this.#pieces.push(Buffer.from(this.#pending));
      this.#pending = "";
    }
    const bytes = Buffer.byteLength(text);
    this.size += bytes;
    return bytes;
  }

  finish(): Buffer {
    return Buffer.concat([...this.#pieces, Buffer.from(`${this.#pending}${this.#sectionEnd}\n}`)]);
  }

  get #sectionEnd(): string {
    return this.#section === undefined ? "" : "\n ]";
  }
}
