// Preloaded into the bot by stalls.ts. Times each gap between two turns of the event loop, and each SQL statement.
import { openSync, readSync } from "node:fs";
import Sqlite from "better-sqlite3";

const [TICK, HOUR] = [4, 3_600_000];
const [schedstat, buffer] = [openSync("/proc/thread-self/schedstat"), Buffer.alloc(100)];

/** In milliseconds. `own` leaves out the wait for a core that other processes have, but not the wait for the disk. */
function clocks() {
  const [ran, queued] = buffer.toString("latin1", 0, readSync(schedstat, buffer, 0, 100, 0)).split(" ");
  return { wall: performance.now(), own: performance.now() - queued / 1e6, cpu: ran / 1e6 };
}

let [last, longest, statements] = [clocks(), { wall: 0, own: 0, cpu: 0 }, new Map()];
setInterval(() => {
  const now = clocks();
  if (now.own - last.own > longest.own) longest.sql = [...statements].sort((a, b) => b[1] - a[1])[0];
  for (const clock in now) longest[clock] = Math.max(longest[clock], now[clock] - last[clock]);
  [last, statements] = [now, new Map()];
}, TICK).unref();

let ran = 0;
const prototype = Object.getPrototypeOf(new Sqlite(":memory:").prepare("select 1"));
for (const [method, original] of ["run", "all"].map((name) => [name, prototype[name]])) {
  prototype[method] = function (...values) {
    const began = performance.now();
    const result = original.apply(this, values);
    statements.set(this.source, (statements.get(this.source) ?? 0) + performance.now() - began);
    ran++;
    return result;
  };
}

const [hourly, { setInterval: every }] = [[], globalThis];
globalThis.setInterval = (work, ms, ...rest) => {
  if (ms === HOUR) hourly.push(work);
  return every(work, ms, ...rest);
};

process.on("message", (order) => {
  if (order === "an hour passes") for (const work of hourly) work();
  process.send({ ...longest, ran });
  if (order === "reset") longest = { wall: 0, own: 0, cpu: 0 };
});
