// A sandbox on another machine. Jobs run detached and are polled, because Shipyard cuts every request at 30 s and
// the E2B SDK buffers output without limit.
import { randomUUID } from "node:crypto";
import { readStart, SECOND, withDeadline } from "skald-bot/plugin";
import { type Job, type Outcome, type Sandbox, SandboxDied } from "../backend.ts";
import { HEAD_BYTES, outputText, TAIL_BYTES } from "../output.ts";
import { JOB_MARK, killMarked, makeRoomFor, quote, selfLimited } from "../shell.ts";

/** What a service offers. Commands start in, and paths are relative to, the account's own folder. */
export interface Machine {
  /** Returns what the command prints, and throws if it fails. */
  exec(command: string, signal: AbortSignal): Promise<string>;
  /** Does not wait for the command. */
  start(command: string, signal: AbortSignal): Promise<void>;
  upload(path: string, bytes: Uint8Array, signal: AbortSignal): Promise<void>;
  download(path: string, signal: AbortSignal): Promise<Response>;
}

export const REMOTE_FOLDER = "skald";
/** The longest reply to one of the plugin's own commands. */
export const MAX_REPLY_BYTES = 1_000_000;
export const REQUEST_DEADLINE: number = 60 * SECOND;

const WORK = `${REMOTE_FOLDER}/work`;
const LONGEST_POLL = 20 * SECOND;
const SETTLING = 2 * SECOND;

/** Prints the file once it has something in it, or nothing after `ms`. */
function awaitFile(path: string, ms: number): string {
  const seconds = Math.max(ms, 1) / SECOND;
  return `timeout ${seconds.toFixed(3)} sh -c 'until [ -s ${path} ]; do sleep 0.02; done'; cat ${path} 2>/dev/null; true`;
}

/** One job's files, which lie beside the working folder, and the commands that use them. */
function jobCommands(seconds: number) {
  const mark = randomUUID();
  const base = `${REMOTE_FOLDER}/job-${mark}`;
  // `timeout` leads a process group of its own.
  const kill = `kill -KILL -- "-$(cat ${base}.pid)" 2>/dev/null; ${killMarked(mark)}`;
  const runner = `exec 3< ${base}.sh 2>/dev/null; rm -f ${base}.sh
    {
      (cd ${WORK} && export ${JOB_MARK}=${mark} && ${selfLimited(seconds)}) <&3 3<&- &
      echo $! > ${base}.pid; wait $!; echo $? > ${base}.code
      ${kill}
    } | LC_ALL=C dd bs=64K 2> ${base}.count | { stdbuf -o0 head -c ${HEAD_BYTES}; tail -c ${TAIL_BYTES}; } > ${base}.out
    echo "$(cat ${base}.code) $(grep -oE '^[0-9]+ byte' ${base}.count)" > ${base}.end`;
  return {
    scriptPath: `${base}.sh`,
    outputPath: `${base}.out`,
    runner,
    awaitEnd: (ms: number): string => awaitFile(`${base}.end`, ms),
    stop: `{ ${awaitFile(`${base}.pid`, SETTLING)}; } >/dev/null; ${kill}; ${awaitFile(`${base}.end`, SETTLING)}`,
  };
}

class RemoteSandbox implements Sandbox {
  constructor(private readonly machine: Machine) {}

  async run({ script, seconds }: Job, signal: AbortSignal): Promise<Outcome> {
    const job = jobCommands(seconds);
    const stop = (): Promise<string> => this.#exec(job.stop);
    await this.#upload(job.scriptPath, Buffer.from(script), signal);
    let end = "";
    try {
      // Not the turn's signal: the job must have started for `stop` to find it.
      await withDeadline(REQUEST_DEADLINE, undefined, (bounded) => this.machine.start(job.runner, bounded));
      const deadline = performance.now() + seconds * SECOND;
      for (let left = seconds * SECOND; !end && left > 0; left = deadline - performance.now())
        end = await this.#exec(job.awaitEnd(Math.min(left, LONGEST_POLL)), signal);
    } catch (error) {
      // If this fails too, the job's own time limit ends it.
      await stop().catch(() => {});
      throw error;
    }
    const [exitCode = 1, totalBytes = 0] = ((end || (await stop())).match(/\d+/g) ?? []).map(Number);
    const kept = await this.#download(job.outputPath, HEAD_BYTES + TAIL_BYTES, signal);
    return { output: outputText(kept, totalBytes), ending: end ? { exitCode } : "timeout" };
  }

  ask(command: string, signal: AbortSignal): Promise<string> {
    return this.#exec(`cd ${WORK} || exit\n${command}`, signal);
  }

  /** The folders are made first, because Shipyard's upload would give them to root. */
  async write(path: string, bytes: Uint8Array, signal: AbortSignal): Promise<void> {
    await this.ask(makeRoomFor(path), signal);
    await this.#upload(`${WORK}/${path}`, bytes, signal);
  }

  /** By way of a copy, because Bay puts a download's name in a header, where anything beyond Latin-1 fails. */
  async read(path: string, maxBytes: number, signal: AbortSignal): Promise<Uint8Array> {
    const copy = `${REMOTE_FOLDER}/job-download`;
    await this.#exec(`head -c ${maxBytes + 1} ${quote(`${WORK}/${path}`)} > ${copy}`, signal);
    return this.#download(copy, maxBytes, signal);
  }

  #exec(command: string, signal?: AbortSignal): Promise<string> {
    return withDeadline(REQUEST_DEADLINE, signal, (bounded) => this.machine.exec(command, bounded));
  }

  #upload(path: string, bytes: Uint8Array, signal: AbortSignal): Promise<void> {
    return withDeadline(REQUEST_DEADLINE, signal, (bounded) => this.machine.upload(path, bytes, bounded));
  }

  #download(path: string, maxBytes: number, signal: AbortSignal): Promise<Uint8Array> {
    return withDeadline(REQUEST_DEADLINE, signal, async (bounded) => {
      const { bytes, whole } = await readStart(await this.machine.download(path, bounded), maxBytes);
      if (!whole) throw new Error("it is larger than the limit");
      return bytes;
    });
  }
}

/** Makes a machine ready for a call. Undefined if it has died, or if code has left it unable to run a command. */
export async function openRemote(machine: Machine, signal: AbortSignal): Promise<Sandbox | undefined> {
  const prepare = `mkdir -p ${WORK} && rm -f ${REMOTE_FOLDER}/job-*`;
  try {
    await withDeadline(REQUEST_DEADLINE, signal, (bounded) => machine.exec(prepare, bounded));
    return new RemoteSandbox(machine);
  } catch (error) {
    if (error instanceof SandboxDied || error instanceof MachineFault) return undefined;
    throw error;
  }
}

/** The service works, but this machine does not: one of the plugin's own commands failed or ran wild. */
export class MachineFault extends Error {}
