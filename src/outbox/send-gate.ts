import PQueue from "p-queue";
import type { Delivery } from "../store/outbox.ts";

/** A send that is under way and unrecorded is repeated after a kill, so this bounds the repeats. */
const MAX_UNRECORDED = 8;
/** Uploads and previews get only so many of those places each, so that slow ones cannot hold up every chat. */
const MAX_SLOW = 3;

/** The places for one channel's sends. Each is held until the send is recorded. */
export class SendGate {
  readonly #all = new PQueue({ concurrency: MAX_UNRECORDED });
  readonly #uploads = new PQueue({ concurrency: MAX_SLOW });
  #previews = 0;

  send(delivery: Delivery, work: () => Promise<void>): Promise<void> {
    return delivery.type === "file" ? this.#uploads.add(() => this.#all.add(work)) : this.#all.add(work);
  }

  /** Skipped unless a place is free. */
  async preview(work: () => Promise<void>): Promise<void> {
    if (this.#previews >= MAX_SLOW || this.#all.pending >= MAX_UNRECORDED) return;
    this.#previews++;
    await this.#all.add(work).finally(() => this.#previews--);
  }
}
