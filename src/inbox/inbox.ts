import PQueue from "p-queue";
import type { ConversationKey } from "../api/events.ts";
import type { Alerts } from "../chats/alerts.ts";
import type { Conversation, Conversations } from "../chats/conversation.ts";
import type { Drain, LanesFactory } from "../lib/lanes.ts";
import { LaneGroups } from "../lib/lanes.ts";
import type { Logger } from "../lib/log.ts";
import { backoff, pause, SECOND } from "../lib/time.ts";
import { isDatabaseFault } from "../store/faults.ts";
import type { InboxRow, Interruption, Lane } from "../store/inbox.ts";
import { LANE_KINDS, laneOf } from "../store/inbox.ts";
import type { JobNeeds } from "./job.ts";
import { Job, JobControl, Stopped, Superseded } from "./job.ts";
import { LaneWorker } from "./lane-worker.ts";

const MAX_FAILURES = 3;
/** Being cut off is usually no fault of the event's, so it is counted apart and more kindly. */
const MAX_RESUMES = 15;
const BACKGROUND_AT_ONCE = 4;

function laneName({ chatId, threadId }: ConversationKey): string {
  return `${chatId} ${threadId}`;
}

export interface InboxNeeds extends JobNeeds {
  conversations: Conversations;
  alerts: Alerts;
  log: Logger;
  handle(job: Job): Promise<void>;
}

/** Hands stored events to the handler, until each is done or has used up its attempts. */
export class Inbox {
  /** A set for each channel and kind, so that urgent events never wait for a worker that plain ones have taken. */
  readonly #lanes = new LaneGroups();
  readonly #workers = new Map<string, { worker: LaneWorker; controls: Set<JobControl> }>();
  readonly #running = new Map<number, { control: JobControl; done: Promise<void> }>();
  readonly #background = new PQueue({ concurrency: BACKGROUND_AT_ONCE });

  constructor(private readonly needs: InboxNeeds) {}

  /** Begins to work for a channel, starting with what was left unfinished. */
  async serve(channel: string, lanes: LanesFactory): Promise<void> {
    for (const kind of LANE_KINDS) {
      const drain: Drain = (name, closing) => {
        const [chatId = 0, threadId = 0] = name.split(" ").map(Number);
        return this.#drain({ chatId, threadId, kind }, closing);
      };
      this.#lanes.open(`${channel}.${kind}`, () => lanes(`${channel}.${kind}`, drain));
    }
    await this.resume(channel);
  }

  async resume(channel: string): Promise<void> {
    for (const lane of await this.needs.store.inbox.busyLanes(channel)) this.wake(channel, lane);
  }

  async leave(channel: string): Promise<void> {
    await Promise.all(LANE_KINDS.map((kind) => this.#lanes.close(`${channel}.${kind}`)));
  }

  wake(channel: string, lane: Lane): void {
    this.#noteArrival(lane);
    this.#lanes.wake(`${channel}.${lane.kind}`, laneName(lane));
  }

  #noteArrival(lane: Lane): void {
    const busy = this.#workers.get(`${lane.kind} ${laneName(lane)}`);
    busy?.worker.nudge();
    for (const control of busy?.controls ?? []) void control.noteArrival();
  }

  /** Ends the jobs that have been marked, where they are running here. */
  interrupt(jobIds: number[], how: Interruption): void {
    for (const id of jobIds) this.#running.get(id)?.control.interrupt({ [how]: 1 });
  }

  /** Looks for what other processes have taken in: a /stop, or an event that waits behind a turn here. */
  async watch(channels: Iterable<string>): Promise<void> {
    const { inbox } = this.needs.store;
    if (!this.#running.size) return;
    for (const row of await inbox.marked()) this.#running.get(row.id)?.control.interrupt(row);
    for (const channel of channels) {
      for (const lane of await inbox.busyLanes(channel, { unstarted: true })) this.#noteArrival(lane);
    }
  }

  idle(): Promise<void> {
    return this.#lanes.idle();
  }

  /** Resolves when the jobs that are running now have ended. */
  async presentJobsDone(): Promise<void> {
    await Promise.allSettled([...this.#running.values()].map(({ done }) => done));
  }

  /** Lets running jobs finish until `patience` aborts. Those that have not by then resume at the next start. */
  close(patience: AbortSignal): Promise<void> {
    patience.addEventListener("abort", () => {
      for (const { control } of this.#running.values()) control.shutDown();
    });
    return this.#lanes.close();
  }

  async #drain(lane: Lane, closing: AbortSignal): Promise<number | undefined> {
    const { kind } = lane;
    if (kind === "background") return this.#background.add(() => this.#step(lane, closing));
    const name = `${kind} ${laneName(lane)}`;
    const controls = new Set<JobControl>();
    const worker = new LaneWorker(this.needs.store.inbox, { ...lane, kind }, (row) => {
      const control = new JobControl();
      controls.add(control);
      return this.#run(row, control).finally(() => controls.delete(control));
    });
    this.#workers.set(name, { worker, controls });
    await worker.drain(closing).finally(() => this.#workers.delete(name));
    return undefined;
  }

  /** One job, after which the chat queues behind the others again. */
  async #step(lane: Lane, closing: AbortSignal): Promise<number | undefined> {
    const row = closing.aborted ? undefined : await this.needs.store.inbox.startNext(lane);
    if (!row) return undefined;
    await this.#run(row, new JobControl());
    return 0;
  }

  #run(row: InboxRow, control: JobControl): Promise<void> {
    control.interrupt(row);
    const done = this.#attempt(row, control).finally(() => this.#running.delete(row.id));
    this.#running.set(row.id, { control, done });
    return done;
  }

  async #attempt(row: InboxRow, control: JobControl): Promise<void> {
    const { store, conversations, log } = this.needs;
    const { signal } = control;
    const conversation = await conversations.open({ chatId: row.chat_id, threadId: row.thread_id });
    if (row.starts - row.failures > MAX_RESUMES + 1)
      return this.#giveUp(row, conversation, `it was cut off ${MAX_RESUMES + 1} times`);
    let job: Job | undefined;
    try {
      job = new Job(this.needs, row, conversation, control);
      await this.needs.handle(job);
      if (!job.finished) await job.finish();
    } catch (err) {
      const stopped = signal.reason instanceof Stopped;
      if ((signal.aborted && !stopped) || err instanceof Superseded) return;
      if (stopped && job?.event.type !== "timer") return store.inbox.finish(row.id);
      log.error({ chat: row.chat_id, err }, "could not handle an update");
      if (job?.finished) return;
      // The lane tries again by itself. A failing database is no fault of the event's, and must not use up its attempts.
      if (isDatabaseFault(err)) throw err;
      if (row.failures + 1 >= MAX_FAILURES) return this.#giveUp(row, conversation, err);
      await store.inbox.update(row.id, { failures: row.failures + 1 });
      await pause(backoff(row.failures, 300, SECOND));
    }
  }

  /** The message that a turn left standing, unless its progress is what cannot be read. */
  #previewOf({ progress }: InboxRow, conversation: Conversation): number | undefined {
    try {
      return this.needs.payloads.decode<{ standing: { messageId?: number } }>(conversation, progress ?? "{}").standing
        .messageId;
    } catch {
      return undefined;
    }
  }

  async #giveUp(row: InboxRow, conversation: Conversation, cause: unknown): Promise<void> {
    const { replies, alerts } = this.needs;
    await this.needs.store.transaction(async (store) => {
      const options = { store, replaces: this.#previewOf(row, conversation) };
      if (conversation.allowed && laneOf(row).kind !== "background")
        await replies.send(conversation, conversation.say.gaveUp, options);
      await store.timers.pause(row.id);
      await store.inbox.finish(row.id);
    });
    await alerts.failure(conversation, "gave up", cause);
  }
}
