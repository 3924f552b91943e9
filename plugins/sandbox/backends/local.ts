import { randomUUID } from "node:crypto";
import { chown, lstat, mkdir } from "node:fs/promises";
import { join } from "node:path";
import { clip, describeError, oneLine } from "skald-bot/plugin";
import type { Backend, Sandbox } from "../backend.ts";
import { BoundedOutput } from "../output.ts";
import { makeRoomFor, quote } from "../shell.ts";
import { FOLDERS, type Launcher } from "./launcher.ts";
import { execute, onHost } from "./process.ts";

const OWN_COMMAND_SECONDS = 30;
/** How long after its time limit a job ends itself, should the bot have been killed. */
const ORPHAN_SECONDS = 5;

/** Files, too, are read and written from inside, so no link that the code made can lead the bot astray. */
function sandboxIn(folder: string, launcher: Launcher): Sandbox {
  async function capture(command: string, signal: AbortSignal, input?: Uint8Array): Promise<Buffer> {
    const chunks: Buffer[] = [];
    let errors = "";
    const onOutput = (chunk: Buffer): void => void chunks.push(chunk);
    const onErrors = (chunk: Buffer): void => {
      errors = clip(errors + chunk, 300);
    };
    const execution = { command, seconds: OWN_COMMAND_SECONDS, input, onOutput, onErrors };
    const ending = await execute(launcher, folder, execution, signal);
    if (ending === "timeout") throw new Error("the sandbox did not answer in time");
    if (ending.exitCode) throw new Error(oneLine(errors) || `exit code ${ending.exitCode}`);
    return Buffer.concat(chunks);
  }

  return {
    async run({ script, seconds }, signal) {
      const output = new BoundedOutput();
      const keep = (chunk: Buffer): void => output.add(chunk);
      const command = `exec timeout -s KILL ${seconds + ORPHAN_SECONDS} bash 2>&1`;
      const execution = { command, seconds, input: script, onOutput: keep, onErrors: keep };
      const ending = await execute(launcher, folder, execution, signal);
      return { output: output.text, ending };
    },
    ask: async (command, signal) => (await capture(command, signal)).toString(),
    async write(path, bytes, signal) {
      await capture(`${makeRoomFor(path)} && cat > ${quote(path)}`, signal, bytes);
    },
    async read(path, maxBytes, signal) {
      const bytes = await capture(`head -c ${maxBytes + 1} < ${quote(path)}`, signal);
      if (bytes.length > maxBytes) throw new Error("it is larger than the limit");
      return bytes;
    },
  };
}

/** A sandbox is a folder below `root`. Nothing runs between its commands. */
export function localBackend(root: string, launcher: Launcher): Backend {
  const { owner } = launcher;

  async function create(): Promise<string> {
    const id = randomUUID();
    await mkdir(root, { recursive: true, mode: 0o700 });
    for (const name of ["", ...Object.values(FOLDERS)]) {
      await mkdir(join(root, id, name), { mode: 0o700 });
      if (owner) await chown(join(root, id, name), owner, owner);
    }
    return id;
  }

  /** Code may leave folders that are read-only, or too deep for `fs.rm`. Neither program follows links. */
  function destroy(id: string): Promise<void> {
    const folder = quote(join(root, id));
    return onHost(`chmod -R u+rwX -- ${folder}; rm -rf -- ${folder}`);
  }

  async function hasPython(signal: AbortSignal): Promise<boolean> {
    const id = await create();
    const trial = sandboxIn(join(root, id), launcher).ask("command -v python3 || true", signal);
    return (await trial.finally(() => destroy(id))) !== "";
  }

  return {
    name: "local",
    create,
    destroy,
    async open(id) {
      const work = await lstat(join(root, id, FOLDERS.work)).catch(() => undefined);
      // The owner differs after a change of isolation, and code can lock itself out with chmod.
      const usable = work?.isDirectory() && work.uid === (owner ?? process.getuid?.()) && (work.mode & 0o700) === 0o700;
      return usable ? sandboxIn(join(root, id), launcher) : undefined;
    },
    async check(signal) {
      try {
        if (await hasPython(signal)) return launcher.working;
        const fix = "Install it in /usr/bin or /usr/local/bin: apt-get install python3.";
        return { status: "warn", detail: "the sandbox has no python3, so only run_shell works", fix };
      } catch (error) {
        return { status: "fail", detail: `a trial command failed: ${describeError(error)}`, fix: launcher.fix };
      }
    },
  };
}
