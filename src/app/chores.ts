import { HOUR, MINUTE, SECOND } from "../lib/time.ts";
import { isDatabaseFault } from "../store/faults.ts";
import type { App } from "./assemble.ts";

const SWEEP_EVERY = 10 * SECOND;

/** The channels that this process works for, and whether it shares that work with others. */
export type Served = ReadonlyMap<string, { shared: boolean }>;

/** Starts the work that comes round by itself. Returns what stops it. */
export function startChores(
  { store, background, budgets, erasures, inbox, outbox, setup }: App,
  served: Served,
): () => void {
  const timers: NodeJS.Timeout[] = [];
  /** A round that is still running is not joined by another. */
  const every = (ms: number, what: string, work: () => Promise<unknown>): (() => void) => {
    let running = false;
    const round = (): void => {
      if (running) return;
      running = true;
      background.run(what, () =>
        work()
          // The lanes report a failing database, and would be drowned out.
          .catch((err: unknown) =>
            isDatabaseFault(err) ? setup.log.debug({ err }, `${what} failed`) : Promise.reject(err),
          )
          .finally(() => {
            running = false;
          }),
      );
    };
    timers.push(setInterval(round, ms));
    return round;
  };

  every(HOUR, "pruning", () => store.prune().then(() => erasures.applyRetention()))();
  every(MINUTE, "finishing erasures", () => erasures.catchUp());
  every(5 * SECOND, "expiring holds", () => budgets.expireHolds());
  if (store.cluster) {
    every(SECOND, "showing that this process lives", () => store.presence.announce());
    every(400, "looking for /stop", () => inbox.watch(served.keys()));
    // A process can die between storing work and queueing it, or store it for a channel that it does not serve.
    every(SWEEP_EVERY / 2, "looking for stranded work", async () => {
      for (const [channel, { shared }] of served) {
        if (!shared || (await store.limits.once(`sweep:${channel}`, SWEEP_EVERY)))
          await Promise.all([outbox.resume(channel), inbox.resume(channel)]);
      }
    });
  }
  return () => timers.forEach(clearInterval);
}
