import type { Parts } from "../chats/parts.ts";
import { menuOf } from "../commands/basic.ts";
import type { Receiver } from "../gateway/receiver.ts";
import { applyRetention } from "../host/erasure.ts";
import type { Inbox } from "../inbox/inbox.ts";
import { HOUR, SECOND, withDeadline } from "../lib/time.ts";
import { takeIn } from "../router/intake.ts";

const SHUTDOWN_GRACE = 20 * SECOND;
const SWEEP_EVERY = 10 * SECOND;

async function shutDown({ clock, outbox, background, registry, log }: Parts, inbox: Inbox): Promise<void> {
  const drain = async (patience: AbortSignal): Promise<void> => {
    await Promise.all([clock.stop(), inbox.close(patience)]);
    await Promise.all([outbox.idle(), background.idle()]);
  };
  await withDeadline(SHUTDOWN_GRACE, undefined, drain).catch(() =>
    log.warn("unfinished work will resume at the next start"),
  );
  await Promise.all([withDeadline(2 * SECOND, undefined, () => outbox.close()).catch(() => {}), registry.stop()]);
}

/** Runs an assembled bot until the signal aborts or the channel's input ends, then lets its work finish. */
export async function runUntil(signal: AbortSignal, runtime: Parts, inbox: Inbox, receiver: Receiver): Promise<void> {
  const { store, channel, outbox, registry, clock, background } = runtime;
  const wake = (lane: string): void => inbox.wake(lane);
  const resume = (): Promise<unknown> => Promise.all([outbox.resume(), inbox.resume()]);
  const prune = (): void => background.run("pruning", () => store.prune().then(() => applyRetention(runtime)));
  // A process can die between storing work and queueing it, and nobody may restart it.
  const sweep = (): void =>
    background.run(
      "looking for stranded work",
      async () => (await store.limits.once("sweep", SWEEP_EVERY)) && resume(),
    );
  const chores = [setInterval(prune, HOUR), ...(store.cluster ? [setInterval(sweep, SWEEP_EVERY / 2)] : [])];
  try {
    await registry.start();
    outbox.start();
    inbox.start();
    await resume();
    clock.start(runtime, wake);
    prune();
    background.run("registering the command menu", () => channel.publishMenu(menuOf(registry)));
    await receiver.run((batch) => takeIn(runtime, batch, wake), signal);
  } finally {
    for (const chore of chores) clearInterval(chore);
    await shutDown(runtime, inbox);
  }
}
