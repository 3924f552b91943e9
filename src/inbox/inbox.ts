import { setMaxListeners } from "node:events";
import { alertOperators } from "../chats/operators.ts";
import type { Parts } from "../chats/parts.ts";
import { Place } from "../chats/place.ts";
import { texts } from "../chats/texts.ts";
import type { Drain, Lanes, LanesFactory } from "../lib/lanes.ts";
import { backoff, pause, SECOND } from "../lib/time.ts";
import { isDatabaseFault } from "../store/faults.ts";
import type { InboxRow, Lane } from "../store/inbox.ts";
import { Job, Stopped, Superseded } from "./job.ts";
import { decodePayload } from "./payload.ts";

const MAX_FAILURES = 3;
/** Being cut off is usually no fault of the event's, so it is counted apart and more kindly. */
const MAX_RESUMES = 15;
const STOP_CHECK_EVERY = 400;

export function laneName({ chatId, threadId, urgent }: Lane): string {
  return `${chatId} ${threadId}${urgent ? " urgent" : ""}`;
}

function parseLane(name: string): Lane {
  const [chatId, threadId, urgent] = name.split(" ");
  return { chatId: Number(chatId), threadId: Number(threadId), urgent: urgent !== undefined };
}

/** The message that a turn left standing, unless its progress is what cannot be read. */
function previewOf({ progress }: InboxRow, place: Place): number | undefined {
  try {
    return progress
      ? decodePayload<{ standing: { messageId?: number } }>(place, progress).standing.messageId
      : undefined;
  } catch {
    return undefined;
  }
}

/** Hands stored events to the handler: in order within a lane, and until each is done or has used up its attempts. */
export class Inbox {
  /** Apart, so that urgent events never wait for a worker that plain ones have taken. */
  readonly #lanes: [plain: Lanes, urgent: Lanes];
  readonly #running = new Map<number, AbortController>();
  #watching: NodeJS.Timeout | undefined;

  constructor(
    private readonly runtime: Parts,
    lanes: LanesFactory,
    private readonly handle: (job: Job) => Promise<void>,
  ) {
    const drain: Drain = (name, closing) => this.#drain(parseLane(name), closing);
    this.#lanes = [lanes("inbox", drain), lanes("urgent", drain)];
  }

  start(): void {
    const { store, background } = this.runtime;
    for (const lanes of this.#lanes) lanes.start();
    if (!store.cluster) return;
    // A /stop may have been handled by another process.
    const look = async (): Promise<void> =>
      this.stop(await store.inbox.stoppedAmong([...this.#running.keys()]).catch(() => []));
    this.#watching = setInterval(
      () => this.#running.size && background.run("looking for /stop", look),
      STOP_CHECK_EVERY,
    );
  }

  wake(lane: string): void {
    this.#lanes[parseLane(lane).urgent ? 1 : 0].wake(lane);
  }

  /** Takes up what was left unfinished. */
  async resume(): Promise<void> {
    const { store, channel } = this.runtime;
    for (const lane of await store.inbox.busyLanes()) if (channel.serves(lane.chatId)) this.wake(laneName(lane));
  }

  /** Ends the jobs that /stop has marked, where they are running here. */
  stop(jobIds: number[]): void {
    for (const id of jobIds) this.#running.get(id)?.abort(new Stopped());
  }

  async idle(): Promise<void> {
    await Promise.all(this.#lanes.map((lanes) => lanes.idle()));
  }

  /** Lets running jobs finish until `patience` aborts. Those that have not by then resume at the next start. */
  async close(patience: AbortSignal): Promise<void> {
    patience.addEventListener("abort", () => {
      for (const job of this.#running.values()) job.abort(new Error("the bot is shutting down"));
    });
    await Promise.all(this.#lanes.map((lanes) => lanes.close()));
    clearInterval(this.#watching);
  }

  async #drain(lane: Lane, closing: AbortSignal): Promise<undefined> {
    while (!closing.aborted) {
      const row = await this.runtime.store.inbox.startNext(lane);
      if (!row) break;
      const controller = new AbortController();
      setMaxListeners(0, controller.signal);
      if (row.stopped) controller.abort(new Stopped());
      this.#running.set(row.id, controller);
      try {
        await this.#attempt(row, await Place.open(this.runtime, lane), controller.signal);
      } finally {
        this.#running.delete(row.id);
      }
    }
    return undefined;
  }

  async #attempt(row: InboxRow, place: Place, signal: AbortSignal): Promise<void> {
    const { store, log } = this.runtime;
    if (row.starts - row.failures > MAX_RESUMES + 1)
      return this.#giveUp(row, place, `it was cut off ${MAX_RESUMES + 1} times`);
    let job: Job | undefined;
    try {
      job = new Job(row, place, signal);
      await this.handle(job);
      if (!job.finished) await job.finish();
    } catch (err) {
      const stopped = signal.reason instanceof Stopped;
      if ((signal.aborted && !stopped) || err instanceof Superseded) return;
      if (stopped && job?.event.type !== "timer") return store.inbox.finish(row.id);
      log.error({ chat: place.chatId, err }, "could not handle an update");
      if (job?.finished) return;
      // The lane tries again by itself. A failing database is no fault of the event's, and must not use up its attempts.
      if (isDatabaseFault(err)) throw err;
      if (row.failures + 1 >= MAX_FAILURES) return this.#giveUp(row, place, err);
      await store.inbox.update(row.id, { failures: row.failures + 1 });
      await pause(backoff(row.failures, 300, SECOND));
    }
  }

  async #giveUp(row: InboxRow, place: Place, cause: unknown): Promise<void> {
    await this.runtime.store.transaction(async (store) => {
      if (place.allowed) await place.send(texts[place.locale].gaveUp, { store, replaces: previewOf(row, place) });
      await store.timers.pause(row.id);
      await store.inbox.finish(row.id);
    });
    await alertOperators(place, "gave up", cause);
  }
}
