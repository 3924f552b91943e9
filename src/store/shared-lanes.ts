// Lanes over several processes. A pg-boss job means "drain this lane", and pg-boss gives a lane to one worker at a time.
import { setMaxListeners } from "node:events";
import { PgBoss } from "pg-boss";
import type { Drain, Lanes, LanesFactory } from "../lib/lanes.ts";
import type { Logger } from "../lib/log.ts";
import { anyOf, pause, SECOND } from "../lib/time.ts";
import type { Cluster } from "./database.ts";
import type { Locks } from "./locks.ts";

/** The least that pg-boss allows. A dead worker's lanes wait this long. */
const HEARTBEAT_SECONDS = 10;
const BEAT_EVERY = 2 * SECOND;
const RETRY_AFTER = 2 * SECOND;
const FETCH_AT_ONCE = 32;
/** A fetch reads all that waits in the queue, so a busy process lets its business with it gather. */
const BUSY_GAP = 50;
/** With fewer lanes running than this, a process does the work itself: the queue would only add three commits. */
const WITHOUT_QUEUE = 8;
const QUEUE = {
  policy: "key_strict_fifo",
  heartbeatSeconds: HEARTBEAT_SECONDS,
  expireInSeconds: 6 * 3600,
  // The inbox counts an event's attempts itself.
  retryLimit: 1_000_000,
  deleteAfterSeconds: 60,
};

export interface SharedLanesParts {
  cluster: Cluster;
  locks: Locks;
  log: Logger;
  /** Lanes of one kind that this process works on at once. */
  slots(): number;
}

class SharedLanes implements Lanes {
  readonly #toWake = new Set<string>();
  readonly #toComplete: string[] = [];
  /** By job id. */
  readonly #running = new Map<string, { lane: string; done: Promise<void> }>();
  /** By lane. If this process dies, the look for stranded work finds them. */
  readonly #unqueued = new Map<string, { done?: Promise<void>; again: boolean }>();
  readonly #timers = new Map<string, NodeJS.Timeout>();
  readonly #closing = new AbortController();
  readonly #beating: NodeJS.Timeout;
  #queueExists = false;
  #syncing: Promise<void> | undefined;
  #again = false;

  constructor(
    private readonly boss: PgBoss,
    private readonly name: string,
    private readonly drain: Drain,
    private readonly parts: SharedLanesParts,
  ) {
    setMaxListeners(0, this.#closing.signal);
    parts.cluster.listen((message) => message === name && !this.#closing.signal.aborted && this.#sync());
    this.#beating = setInterval(() => {
      if (this.#running.size) boss.touch(name, [...this.#running.keys()]).catch(() => {});
      this.#sync();
    }, BEAT_EVERY);
    this.#sync();
  }

  wake(lane: string): void {
    const known = this.#unqueued.get(lane);
    const hasRoom = this.#load < Math.min(WITHOUT_QUEUE, this.parts.slots());
    if (this.#closing.signal.aborted || !(known || hasRoom)) this.#enqueue(lane);
    else if (known) known.again = true;
    else this.#workAtOnce(lane);
  }

  get #load(): number {
    return this.#running.size + this.#unqueued.size;
  }

  #enqueue(lane: string): void {
    this.#toWake.add(lane);
    this.#sync();
  }

  #workAtOnce(lane: string): void {
    const state: { done?: Promise<void>; again: boolean } = { again: false };
    this.#unqueued.set(lane, state);
    state.done = this.#drainAlone(lane).then(() => {
      this.#unqueued.delete(lane);
      if (state.again) this.wake(lane);
    });
  }

  /** Sends the ends and wakes that have gathered and takes on work, one round trip at a time. */
  #sync(): void {
    this.#again = true;
    this.#syncing ??= (async () => {
      while (this.#again) {
        await Promise.resolve();
        this.#again = false;
        await this.#exchange().catch((err: unknown) => this.parts.log.debug({ err }, "the queue is out of reach"));
      }
      this.#syncing = undefined;
    })();
  }

  async #exchange(): Promise<void> {
    if (!this.#queueExists) await this.boss.createQueue(this.name, QUEUE);
    this.#queueExists = true;
    // A failed job would block its lane for good. If this is lost too, the missing heartbeat frees it.
    if (this.#toComplete.length) await this.boss.complete(this.name, this.#toComplete.splice(0));
    const lanes = [...this.#toWake];
    this.#toWake.clear();
    if (lanes.length) {
      await this.boss
        .insert(
          this.name,
          lanes.map((lane) => ({ singletonKey: lane, data: { lane } })),
        )
        .catch((error: unknown) => {
          for (const lane of lanes) this.#toWake.add(lane);
          throw error;
        });
      await this.parts.cluster.notify(this.name);
    }
    const batchSize = Math.min(FETCH_AT_ONCE, this.parts.slots() - this.#load);
    if (this.#closing.signal.aborted || batchSize < 1) return;
    const jobs = await this.boss.fetch<{ lane: string }>(this.name, { batchSize });
    for (const { id, data } of jobs) {
      if (!this.#running.has(id)) this.#running.set(id, { lane: data.lane, done: this.#work(id, data.lane) });
    }
    this.#again ||= jobs.length === batchSize;
    if (jobs.length < FETCH_AT_ONCE && this.#load >= WITHOUT_QUEUE) await pause(BUSY_GAP);
  }

  async #drainAlone(lane: string): Promise<void> {
    const { signal: closing } = this.#closing;
    const { locks, log } = this.parts;
    // The lock covers work without the queue, and a worker that is slow but alive when pg-boss gives its job away.
    const delay = await locks
      .hold(`${this.name} ${lane}`, closing, (lost) =>
        anyOf([closing, lost], async (stop) => (await this.drain(lane, stop)) ?? (stop.aborted ? 0 : undefined)),
      )
      .catch((err: unknown) => {
        if (!closing.aborted) log.error({ err, lane }, "the database failed; trying again");
        return RETRY_AFTER;
      });
    if (delay !== undefined && closing.aborted) this.#enqueue(lane);
    else if (delay !== undefined) this.#wakeAfter(lane, delay);
  }

  async #work(jobId: string, lane: string): Promise<void> {
    await this.#drainAlone(lane);
    this.#toComplete.push(jobId);
    this.#running.delete(jobId);
    this.#sync();
  }

  #wakeAfter(lane: string, ms: number): void {
    clearTimeout(this.#timers.get(lane));
    const ring = (): void => {
      this.#timers.delete(lane);
      this.wake(lane);
    };
    this.#timers.set(lane, setTimeout(ring, ms).unref());
  }

  async idle(lane?: string): Promise<void> {
    const busy = () =>
      this.#syncing ??
      [...this.#running.values()].find((job) => (lane ?? job.lane) === job.lane)?.done ??
      [...this.#unqueued].find(([name]) => (lane ?? name) === name)?.[1].done;
    for (let work = busy(); work; work = busy()) await work;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    for (const timer of this.#timers.values()) clearTimeout(timer);
    await this.idle();
    clearInterval(this.#beating);
  }
}

export async function openSharedLanes(
  parts: SharedLanesParts,
): Promise<{ lanes: LanesFactory; close(): Promise<void> }> {
  const boss = new PgBoss({
    connectionString: parts.cluster.url,
    schema: "skald_queue",
    application_name: "skald queue",
    max: 4,
    schedule: false,
    superviseIntervalSeconds: 2,
    monitorIntervalSeconds: 2,
    maintenanceIntervalSeconds: 60,
  });
  boss.on("error", (err) => parts.log.debug({ err }, "the queue is out of reach"));
  await boss.start();
  return {
    lanes: (name, drain) => new SharedLanes(boss, name, drain, parts),
    close: () => boss.stop({ graceful: false }),
  };
}
