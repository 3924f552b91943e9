import { setMaxListeners } from "node:events";
import type { InboxEvent, Message } from "../api/events.ts";
import { fromEarlierAddress } from "../api/events.ts";
import type { Reply } from "../api/scope.ts";
import type { Conversation } from "../chats/conversation.ts";
import type { Replies } from "../chats/replies.ts";
import { untilStored } from "../store/faults.ts";
import type { InboxRow, Interruption } from "../store/inbox.ts";
import { laneOf } from "../store/inbox.ts";
import type { Store } from "../store/index.ts";
import type { Payloads } from "./payload.ts";

/** Why a job's signal aborts when a member ends it. After any other reason the job runs again. */
export class Stopped extends Error {
  constructor() {
    super("stopped by a member");
  }
}

/** Another process has taken the job over, having taken this one for dead. */
export class Superseded extends Error {}

/** Ends a running job. /stop always does, and /cancel only once the job has said that it should. */
export class JobControl {
  readonly #controller = new AbortController();
  hasArrivals = false;
  #cancelled = false;
  #endsOnCancel = false;
  /** Asked when another event has joined the job's lane. */
  shouldRestart: (() => Promise<boolean>) | undefined;

  constructor() {
    setMaxListeners(0, this.signal);
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Takes the marks that the job's row has. */
  interrupt({ stopped, cancelled }: Partial<Record<Interruption, number>>): void {
    this.#cancelled ||= Boolean(cancelled);
    if (stopped || (this.#cancelled && this.#endsOnCancel)) this.#controller.abort(new Stopped());
  }

  endOnCancel(): void {
    this.#endsOnCancel = true;
    this.interrupt({});
  }

  async noteArrival(): Promise<void> {
    this.hasArrivals = true;
    // A job whose signal aborts for any reason but `Stopped` stays in its lane, and so runs again.
    if (await this.shouldRestart?.().catch(() => false)) this.#controller.abort(new Error("the question has grown"));
  }

  shutDown(): void {
    this.#controller.abort(new Error("the bot is shutting down"));
  }
}

const MAX_RESTARTS = 3;

export interface JobNeeds {
  store: Store;
  payloads: Payloads;
  replies: Replies;
}

/** One inbox event that is being handled. Until it is finished, a crash or an error makes it run again. */
export class Job {
  readonly id: number;
  readonly receivedAt: number;
  readonly event: InboxEvent;
  readonly signal: AbortSignal;
  readonly conversation: Conversation;
  readonly isBackground: boolean;
  /** It has run before, and may have got some of its way. */
  readonly isRetry: boolean;
  finished = false;
  #progress: string | null;

  constructor(
    private readonly needs: JobNeeds,
    private readonly row: InboxRow,
    conversation: Conversation,
    private readonly control: JobControl,
  ) {
    this.id = row.id;
    this.receivedAt = row.created_at;
    this.signal = control.signal;
    this.isBackground = laneOf(row).kind === "background";
    const event = needs.payloads.decode<InboxEvent>(conversation, row.payload);
    this.event = row.address === null || row.address === conversation.address ? event : fromEarlierAddress(event);
    this.#progress = row.progress;
    this.isRetry = row.starts > 1;
    const message = this.event.type === "message" ? this.event.message : undefined;
    this.conversation = message?.inReplyThread ? conversation.anchoredAt(message.id) : conversation;
  }

  /** When the member did it. An edit has the date of its message, which says nothing of that. */
  get sentAt(): number {
    const { event } = this;
    return "message" in event && !("edited" in event && event.edited) ? event.message.date : this.receivedAt;
  }

  /** From now on /cancel ends the job, even one that came while it waited. */
  endOnCancel(): void {
    this.control.endOnCancel();
  }

  /** Has the job begin again if `check` says so after another event has joined its lane. That happens only a few times. */
  restartIf(check: () => Promise<boolean>): void {
    if (this.row.starts > MAX_RESTARTS) return;
    this.control.shouldRestart = check;
    if (this.control.hasArrivals) void this.control.noteArrival();
  }

  /** What this or an earlier run saved. */
  progress<Progress>(): Progress | undefined {
    return this.#progress === null ? undefined : this.needs.payloads.decode(this.conversation, this.#progress);
  }

  /** A transaction that only the job's present worker can commit. It outlasts a failing database, so that nothing paid for is lost. */
  write<Result>(changes: (store: Store) => Promise<Result>): Promise<Result> {
    const fenced = async (store: Store): Promise<Result> => {
      if (store.cluster && !(await store.inbox.isStillMine(this.row))) throw new Superseded();
      return changes(store);
    };
    return untilStored(() => this.needs.store.transaction(fenced), this.signal);
  }

  /** Pass the store of a `write` to save it together with other changes. */
  async saveProgress(value: object, store?: Store): Promise<void> {
    const progress = this.needs.payloads.encode(this.conversation, value);
    const save = ({ inbox }: Store): Promise<void> => inbox.update(this.id, { progress });
    await (store ? save(store) : this.write(save));
    this.#progress = progress;
  }

  /** A later run gets this message in place of the event. */
  saveMessage(message: Message, store: Store): Promise<void> {
    return store.inbox.update(this.id, {
      payload: this.needs.payloads.encode(this.conversation, { type: "message", message }),
    });
  }

  /** The events that wait behind this one. */
  async following(limit: number): Promise<{ id: number; receivedAt: number; event: InboxEvent }[]> {
    const rows = await this.needs.store.inbox.waiting(laneOf(this.row), this.id, limit);
    return rows.map(({ id, created_at, payload }) => ({
      id,
      receivedAt: created_at,
      event: this.needs.payloads.decode(this.conversation, payload),
    }));
  }

  /** Commits the job's last changes together with the mark that it is done. */
  async finish(lastChanges?: (store: Store) => Promise<unknown>): Promise<void> {
    await this.write(async (store) => {
      await lastChanges?.(store);
      await store.inbox.finish(this.id);
    });
    this.finished = true;
  }

  /** Finishes with a reply to the message that the job is about. */
  reply(reply: Reply): Promise<void> {
    const replyTo = this.event.type === "message" ? this.event.message.id : undefined;
    return this.finish((store) => this.needs.replies.send(this.conversation, reply, { replyTo, store }));
  }
}
