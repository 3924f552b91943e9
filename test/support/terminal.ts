import { until } from "./helpers.ts";
import { runSkald, type World } from "./world.ts";

/** Lets a pipe pass for a terminal, so that the real prompts read the test's keys. */
const AS_TERMINAL = "Object.assign(process.stdin, { isTTY: true, setRawMode() {} })";

/** Sends calls for these origins to their stand-ins, and lets none leave the machine. */
const diverted = (hosts: Record<string, string>) => `{
  const real = fetch;
  globalThis.fetch = async (url, init) => {
    const { origin, hostname } = new URL(url);
    const standIn = ${JSON.stringify(hosts)}[origin];
    if (!standIn && hostname !== "127.0.0.1") throw new Error("no stand-in for " + origin);
    return real(String(url).replace(origin, standIn ?? origin), init);
  };
}`;

export const [UP, DOWN] = ["\x1b[A", "\x1b[B"];

export function sitDown(world: World, args: string[], env = {}, hosts = {}) {
  const NODE_OPTIONS = `--import=data:text/javascript,${encodeURIComponent(`${AS_TERMINAL};${diverted(hosts)}`)}`;
  const own = { NODE_OPTIONS, TELEGRAM_API_ROOT: world.telegramUrl, SKALD_PROBE_PORTS: "0" };
  const run = runSkald(args, { ...own, ...env }, world.dataDir);
  let read = 0;
  const sees = async (text: string) => {
    await until(`"${text}"`, () => run.stdout.includes(text, read));
    read = run.stdout.indexOf(text, read) + text.length;
  };
  /** Waits for each question in turn, and types its answer. */
  const answer = async (answers: Record<string, string>) => {
    for (const [question, typed] of Object.entries(answers)) {
      await sees(question);
      run.child.stdin.write(`${typed}\r`);
    }
  };
  return Object.assign(run, { sees, answer });
}
