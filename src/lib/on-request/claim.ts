import { existsSync } from "node:fs";
import { mkdir, rm, stat, utimes } from "node:fs/promises";
import { basename, dirname } from "node:path";
import { describeError, NotFetched, SetupError } from "../errors.ts";
import { pause, SECOND } from "../time.ts";
import type { OnRequestNeeds, RequestOptions } from "./types.ts";

const HEARTBEAT_MS = SECOND;
const DEAD_AFTER_MS = 10 * SECOND;
const LOOK_EVERY_MS = 200;

/** A lock is a folder that its holder keeps touching. A process id would mean nothing in another container. */
async function take(lock: string): Promise<boolean> {
  const touched = (await stat(lock).catch(() => undefined))?.mtimeMs;
  if (touched && Math.abs(Date.now() - touched) > DEAD_AFTER_MS) await rm(lock, { recursive: true, force: true });
  return mkdir(lock).then(
    () => true,
    (error: NodeJS.ErrnoException) => (error.code === "EEXIST" ? false : Promise.reject(error)),
  );
}

async function holding(lock: string, work: () => Promise<void>): Promise<void> {
  const heartbeat = setInterval(() => utimes(lock, new Date(), new Date()).catch(() => {}), HEARTBEAT_MS);
  try {
    await work();
  } finally {
    clearInterval(heartbeat);
    await rm(lock, { recursive: true, force: true });
  }
}

/** Returns once `target` exists. Of all who ask, one at a time runs `make`, which must put it there in one step. */
export async function makeOnce(
  { folder, report }: OnRequestNeeds,
  target: string,
  { signal, offline }: RequestOptions,
  make: () => Promise<void>,
): Promise<void> {
  const lock = `${target}.lock`;
  try {
    for (let looks = 0; !existsSync(target); looks++) {
      if (offline) throw new NotFetched(`${basename(target)} is not in ${folder} yet.`);
      signal?.throwIfAborted();
      await mkdir(dirname(target), { recursive: true });
      if (await take(lock)) return await holding(lock, async () => (existsSync(target) ? undefined : make()));
      if (looks === 0) report({ doing: `Waiting for an earlier download of ${basename(target)}` });
      await pause(LOOK_EVERY_MS, signal);
    }
  } catch (error) {
    signal?.throwIfAborted();
    if (!(error instanceof Error && "syscall" in error)) throw error;
    throw new SetupError(`Cannot write to ${folder}: ${describeError(error)}. Mend that, or set MODELS_DIR.`);
  }
}
