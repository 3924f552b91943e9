import { randomUUID } from "node:crypto";
import PQueue from "p-queue";
import type { Conversations } from "../chats/conversation.ts";
import type { Logger } from "../lib/log.ts";
import { breathe, SECOND } from "../lib/time.ts";
import type { Lane } from "../store/inbox.ts";
import { laneOf } from "../store/inbox.ts";
import type { Store } from "../store/index.ts";
import type { Due } from "../store/timers.ts";
import { TIMER_KEY } from "./lane-worker.ts";
import type { Payloads } from "./payload.ts";

/** How soon a timer is noticed that another process set, or whose time moved with the system's clock. */
const LOOK_EVERY = 5 * SECOND;

export interface ClockNeeds {
  store: Store;
  conversations: Conversations;
  payloads: Payloads;
  log: Logger;
  wake(channel: string, lane: Lane): void;
}

/** Turns due timers into inbox events. */
export class Clock {
  readonly #channels = new Set<string>();
  readonly #ticks = new PQueue({ concurrency: 1 });
  #timeout: NodeJS.Timeout | undefined;
  /** By the monotonic clock, which the system's can jump away from. */
  #wakesAt = Infinity;

  constructor(private readonly needs: ClockNeeds) {}

  serve(channel: string): void {
    this.#channels.add(channel);
    this.wakeBy(Date.now());
  }

  leave(channel: string): void {
    this.#channels.delete(channel);
  }

  wakeBy(time: number): void {
    const wait = Math.min(Math.max(0, time - Date.now()), LOOK_EVERY);
    if (!this.#channels.size || performance.now() + wait >= this.#wakesAt) return;
    clearTimeout(this.#timeout);
    this.#wakesAt = performance.now() + wait;
    this.#timeout = setTimeout(() => {
      this.#wakesAt = Infinity;
      if (!this.#ticks.size) void this.#ticks.add(() => this.#tick());
    }, wait);
  }

  stop(): Promise<void> {
    this.#channels.clear();
    clearTimeout(this.#timeout);
    return this.#ticks.onIdle();
  }

  async #tick(): Promise<void> {
    this.wakeBy(Date.now() + LOOK_EVERY);
    try {
      for (const timer of await this.needs.store.timers.dueBy(Date.now() + LOOK_EVERY)) {
        if (!this.#channels.has(timer.channel)) continue;
        if (timer.at > Date.now()) return this.wakeBy(timer.at);
        await this.#fire(timer);
        await breathe();
      }
    } catch (err) {
      this.needs.log.error({ err }, "could not fire the due timers; trying again");
    }
  }

  async #fire(timer: Due): Promise<void> {
    const { store, conversations, payloads, wake } = this.needs;
    const row = {
      key: `timer:${randomUUID()}`,
      chat_id: timer.chatId,
      thread_id: timer.threadId,
      lane: timer.lane,
      order_key: TIMER_KEY + timer.owner,
      payload: payloads.encode(await conversations.open(timer), { type: "timer" }),
      created_at: Date.now(),
    };
    await store.transaction(async ({ inbox, timers }) => {
      for (const jobId of (await inbox.add([row])).values())
        if (!(await timers.claim(timer, jobId))) await inbox.finish(jobId);
    });
    wake(timer.channel, laneOf(row));
  }
}
