import { randomUUID } from "node:crypto";
import type { Parts } from "../chats/parts.ts";
import { Place } from "../chats/place.ts";
import { SECOND } from "../lib/time.ts";
import type { Due } from "../store/timers.ts";
import { laneName } from "./inbox.ts";
import { encodePayload } from "./payload.ts";

/** How soon a timer is noticed that another process set, or whose time moved with the system's clock. */
const LOOK_EVERY = 5 * SECOND;

/** Turns due timers into inbox events. */
export class Clock {
  #tick: (() => Promise<void>) | undefined;
  #ticking: Promise<void> = Promise.resolve();
  #timeout: NodeJS.Timeout | undefined;
  /** By the monotonic clock, which the system's can jump away from. */
  #wakesAt = Infinity;

  start(runtime: Parts, wake: (lane: string) => void): void {
    this.#tick = async () => {
      this.wakeBy(Date.now() + LOOK_EVERY);
      try {
        for (const timer of await runtime.store.timers.dueBy(Date.now() + LOOK_EVERY)) {
          if (!runtime.channel.serves(timer.chatId)) continue;
          if (timer.at > Date.now()) return this.wakeBy(timer.at);
          await fire(runtime, timer);
          wake(laneName({ ...timer, urgent: timer.urgent === 1 }));
        }
      } catch (err) {
        runtime.log.error({ err }, "could not fire the due timers; trying again");
      }
    };
    this.wakeBy(Date.now());
  }

  wakeBy(time: number): void {
    const wait = Math.min(Math.max(0, time - Date.now()), LOOK_EVERY);
    if (!this.#tick || performance.now() + wait >= this.#wakesAt) return;
    clearTimeout(this.#timeout);
    this.#wakesAt = performance.now() + wait;
    const ring = (): void => {
      this.#wakesAt = Infinity;
      this.#ticking = this.#ticking.then(this.#tick);
    };
    this.#timeout = setTimeout(ring, wait);
  }

  stop(): Promise<void> {
    this.#tick = undefined;
    clearTimeout(this.#timeout);
    return this.#ticking;
  }
}

async function fire(runtime: Parts, timer: Due): Promise<void> {
  const payload = encodePayload(await Place.open(runtime, timer), { type: "timer" });
  await runtime.store.transaction(async ({ inbox, timers }) => {
    const jobId = await inbox.addOne({
      key: `timer:${randomUUID()}`,
      chat_id: timer.chatId,
      thread_id: timer.threadId,
      urgent: timer.urgent,
      payload,
      created_at: Date.now(),
    });
    if (!(await timers.claim(timer, jobId))) await inbox.finish(jobId);
  });
}
