import { randomUUID } from "node:crypto";
import { chown, lstat, mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { clip, describeError, oneLine, pause } from "skald-bot/plugin";
import type { Backend, Job, Outcome, Sandbox } from "../backend.ts";
import { BoundedOutput } from "../output.ts";
import { makeRoomFor, quote, selfLimited } from "../shell.ts";
import { onHost } from "./host-shell.ts";
import { FOLDERS, type Launcher } from "./launcher.ts";
import { execute } from "./process.ts";
import { diskMb, memoryMb } from "./quota.ts";

const OWN_COMMAND_SECONDS = 30;
const QUOTA_CHECK_GAP = 250;

/** Code may leave folders that are read-only, or too deep for `fs.rm`. Neither program follows links. */
async function remove(folder: string): Promise<void> {
  await onHost(`chmod -R u+rwX -- ${quote(folder)}; rm -rf -- ${quote(folder)}`);
}

async function runJob(folder: string, launcher: Launcher, job: Job, signal: AbortSignal): Promise<Outcome> {
  const { quota } = launcher;
  const isDiskFull = async (): Promise<boolean> => quota !== undefined && (await diskMb(folder)) > quota.diskMb;
  let isOutOfMemory = false;

  async function guard(pid: number, over: AbortSignal): Promise<void> {
    do {
      await pause(QUOTA_CHECK_GAP, over);
      if (over.aborted) return;
      isOutOfMemory = (await memoryMb(String(pid))) > (quota?.memoryMb ?? Infinity);
    } while (!isOutOfMemory && !(await isDiskFull()));
  }

  const output = new BoundedOutput();
  const keep = (chunk: Buffer): void => output.add(chunk);
  const { script: input, seconds } = job;
  const execution = { command: selfLimited(seconds), seconds, input, onOutput: keep, onErrors: keep };
  const ending = await execute(launcher, folder, { ...execution, guard: quota && guard }, signal);
  if (await isDiskFull()) {
    await remove(folder);
    throw new Error(`the sandbox's files passed ${quota?.diskMb} MB, so it was ended and they are gone.`);
  }
  return { output: output.text, ending: isOutOfMemory ? "out of memory" : ending };
}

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
    run: (job, signal) => runJob(folder, launcher, job, signal),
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

  const destroy = (id: string): Promise<void> => remove(join(root, id));

  async function hasPython(signal: AbortSignal): Promise<boolean> {
    const id = await create();
    const trial = sandboxIn(join(root, id), launcher).ask("command -v python3 || true", signal);
    return (await trial.finally(() => rm(join(root, id), { recursive: true, force: true }))) !== "";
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
