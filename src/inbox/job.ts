import { fromEarlierAddress, type Happening } from "../api/events.ts";
import type { Reply } from "../api/scope.ts";
import type { Place } from "../chats/place.ts";
import type { InboxRow } from "../store/inbox.ts";
import type { Store } from "../store/index.ts";
import { decodePayload, encodePayload } from "./payload.ts";

/** Why a job's signal aborts when a member sends /stop. Any other reason means that the process is ending. */
export class Stopped extends Error {
  constructor() {
    super("stopped by a member");
  }
}

/** Another process has taken the job over, having taken this one for dead. */
export class Superseded extends Error {}

/** One inbox event that is being handled. Until it is finished, a crash or an error makes it run again. */
export class Job {
  readonly id: number;
  readonly receivedAt: number;
  readonly event: Happening;
  finished = false;
  #progress: string | null;

  constructor(
    private readonly row: InboxRow,
    readonly place: Place,
    readonly signal: AbortSignal,
  ) {
    this.id = row.id;
    this.receivedAt = row.created_at;
    const event = decodePayload<Happening>(place, row.payload);
    this.event = row.address === null || row.address === place.address ? event : fromEarlierAddress(event);
    this.#progress = row.progress;
  }

  /** What this or an earlier run saved. */
  progress<Progress>(): Progress | undefined {
    return this.#progress === null ? undefined : decodePayload(this.place, this.#progress);
  }

  async saveProgress(value: object, store: Store = this.place.runtime.store): Promise<void> {
    this.#progress = encodePayload(this.place, value);
    await this.#write(store, ({ inbox }) => inbox.update(this.id, { progress: this.#progress }));
  }

  #write(outer: Store, changes: (store: Store) => Promise<void>): Promise<void> {
    return outer.transaction(async (store) => {
      if (store.cluster && !(await store.inbox.isStillMine(this.row))) throw new Superseded();
      await changes(store);
    });
  }

  /** Commits the job's last changes together with the mark that it is done. */
  async finish(lastChanges?: (store: Store) => Promise<unknown>): Promise<void> {
    await this.#write(this.place.runtime.store, async (store) => {
      await lastChanges?.(store);
      await store.inbox.finish(this.id);
    });
    this.finished = true;
  }

  /** Finishes with a reply to the message that the job is about. */
  reply(reply: Reply): Promise<void> {
    const replyTo = this.event.type === "message" ? this.event.message.id : undefined;
    return this.finish((store) => this.place.send(reply, { replyTo, store }));
  }
}
