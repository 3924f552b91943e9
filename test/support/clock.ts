import { onTestFinished, vi } from "vitest";
import { until } from "./helpers.ts";
import { MEMBER } from "./telegram.ts";
import { A, World } from "./world.ts";

/** A world whose clock the test moves. It ticks in the conversation in which `say` was last used. */
export async function clockedWorld(config = {}, now = Date.now()) {
  vi.useFakeTimers({ toFake: ["Date"], now });
  onTestFinished(() => vi.useRealTimers());
  const seen = { chat: undefined, host: undefined, messages: 0, ticks: 0 };
  const parts = {
    onMessage: (_, { chat }) => void Object.assign(seen, { chat, messages: seen.messages + 1 }),
    onTimer: () => void seen.ticks++,
  };
  const world = await World.start(config, [
    { name: "ticker", setup: (host) => Object.assign(seen, { host }) && parts },
  ]);

  /** Returns once whatever came due in that time has been handled. */
  async function pass(ms: number) {
    // The first tick lets a message's own timer be set before the time moves. Background work may then lead to a turn.
    for (const [step, background] of [
      [0, false],
      [ms, true],
      [0, false],
    ]) {
      const before = seen.ticks;
      vi.setSystemTime(Date.now() + step);
      await seen.chat.timers.set("tick", { at: Date.now(), data: null, background });
      await until("the tick", () => seen.ticks > before);
    }
  }

  async function say(text: string, { from = MEMBER, to = A, lull = 60_000, extra = {} } = {}) {
    const before = seen.messages;
    const message = world.telegram.say(to, from, text, extra);
    await until("the message", () => seen.messages > before);
    await pass(lull);
    return message;
  }

  const timersOf = (owner: string) =>
    seen.host.database().selectFrom("timers").selectAll().where("owner", "=", owner).execute();
  return { world, pass, say, timersOf };
}
