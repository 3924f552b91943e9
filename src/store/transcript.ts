// What the console's chat page shows. It is a private chat, where a key may be typed, so its words are sealed.
import type { OutgoingFile } from "../api/channel.ts";
import type { Transcript, TranscriptEntry } from "../api/web-chat.ts";
import type { MasterKey } from "../lib/master-key.ts";
import { SECOND } from "../lib/time.ts";
import { BINDINGS } from "./sealed.ts";
import type { Db } from "./tables.ts";

/** A turn renews its draft sooner. One that is older has ended with no answer. */
const DRAFT_FADES = 30 * SECOND;

export class TranscriptStore implements Transcript {
  constructor(
    private readonly db: Db,
    private readonly masterKey: MasterKey,
  ) {}

  async #put(key: string, value: unknown, bytes: Uint8Array | null): Promise<void> {
    const body = this.masterKey.seal(JSON.stringify(value), BINDINGS.transcript());
    await this.db
      .insertInto("skald_transcript")
      .values({ key, body, bytes, is_file: bytes ? 1 : 0, created_at: Date.now() })
      .onConflict((conflict) => conflict.column("key").doUpdateSet({ body }))
      .execute();
  }

  #open<Value>({ body }: { body: string }): Value {
    return JSON.parse(this.masterKey.open(body, BINDINGS.transcript()));
  }

  #rows(isFile: 0 | 1) {
    return this.db.selectFrom("skald_transcript").select("body").where("is_file", "=", isFile);
  }

  put(entry: TranscriptEntry): Promise<void> {
    return this.#put(entry.id, entry, null);
  }

  async get(id: string): Promise<TranscriptEntry | undefined> {
    const row = await this.#rows(0).where("key", "=", id).executeTakeFirst();
    return row && this.#open(row);
  }

  async remove(id?: string): Promise<void> {
    const all = this.db.deleteFrom("skald_transcript");
    await (id === undefined ? all : all.where("key", "=", id)).execute();
  }

  async latest(limit: number): Promise<TranscriptEntry[]> {
    const rows = await this.#rows(0).orderBy("id", "desc").limit(limit).execute();
    const entries = rows.reverse().map((row) => this.#open<TranscriptEntry>(row));
    return entries.filter(({ isDraft, at }) => !isDraft || at > Date.now() - DRAFT_FADES);
  }

  putFile(id: string, { name, bytes }: OutgoingFile): Promise<void> {
    return this.#put(id, name, Buffer.from(bytes));
  }

  async file(id: string): Promise<OutgoingFile | undefined> {
    const row = await this.#rows(1).select("bytes").where("key", "=", id).executeTakeFirst();
    return row && { name: this.#open(row), bytes: row.bytes ?? new Uint8Array() };
  }
}
