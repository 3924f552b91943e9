import { createHash } from "node:crypto";
import { constants, createReadStream } from "node:fs";
import { type FileHandle, open, rename, rm, statfs } from "node:fs/promises";
import { basename } from "node:path";
import { describeError, SetupError } from "../errors.ts";
import { anyOf, backoff, MINUTE, pause, SECOND } from "../time.ts";
import { sizeInWords } from "./progress.ts";
import type { OnRequestNeeds } from "./types.ts";

const SILENCE_MS = MINUTE;
/** Counts only those that bring nothing new. */
const MAX_TRIES = 3;
/** The database is often on the same disk. */
const SPARE_BYTES = 100e6;

export interface RemoteFile {
  url: string;
  size: number;
  /** The hash `is` that of the text `of` and the file's bytes. */
  hash: { algorithm: string; of: string; is: string };
}

async function checkRoom(folder: string, name: string, bytes: number): Promise<void> {
  const { bavail, bsize } = await statfs(folder);
  if (bavail * bsize >= bytes + SPARE_BYTES) return;
  throw new SetupError(
    `Not enough disk space for ${name}: it needs ${sizeInWords(bytes + SPARE_BYTES)}, and ${folder} has ` +
      `${sizeInWords(bavail * bsize)} free. Make room, or set MODELS_DIR to another disk.`,
  );
}

/** Asks for what `part` lacks, and writes what comes. */
async function fetchRest(
  { fetch }: OnRequestNeeds,
  { url, size }: RemoteFile,
  part: FileHandle,
  signal: AbortSignal,
  onBytes: (done: number) => void,
): Promise<void> {
  const have = (await part.stat()).size;
  const headers = { "accept-encoding": "identity", ...(have && { range: `bytes=${have}-` }) };
  const response = await fetch(url, { signal, headers });
  if (!response.ok) {
    await response.body?.cancel();
    const gated = [401, 403].includes(response.status) ? ". If it needs a login, download it by hand" : "";
    throw new Error(`HTTP ${response.status}${gated}`);
  }
  // A server that knows no ranges starts again.
  let done = response.status === 206 ? have : 0;
  for await (const chunk of response.body ?? []) {
    if (done + chunk.length > size) throw new Error("the server sends more than the file's size");
    done += (await part.write(chunk, 0, chunk.length, done)).bytesWritten;
    onBytes(done);
  }
  if (done < size) throw new Error("the connection ended early");
}

async function fill(needs: OnRequestNeeds, file: RemoteFile, name: string, part: FileHandle, stop?: AbortSignal) {
  let have = (await part.stat()).size;
  await checkRoom(needs.folder, name, file.size - have);
  for (let tries = 1; have < file.size; tries++) {
    const silence = new AbortController();
    const timer = setTimeout(() => silence.abort(new Error("the server fell silent")), SILENCE_MS);
    try {
      return await anyOf([silence.signal, ...(stop ? [stop] : [])], (signal) =>
        fetchRest(needs, file, part, signal, (done) => {
          timer.refresh();
          needs.report({ doing: `Downloading ${name}`, bytes: { done, total: file.size } });
        }),
      );
    } catch (error) {
      if (stop?.aborted || (error as NodeJS.ErrnoException).syscall === "write") throw error;
      const before = have;
      have = (await part.stat()).size;
      if (have > before) tries = 0;
      if (tries === MAX_TRIES)
        throw new SetupError(`Cannot download ${file.url}: ${describeError(error)}. The next try goes on from here.`);
    } finally {
      clearTimeout(timer);
    }
    await pause(backoff(tries, SECOND / 4, 5 * SECOND), stop);
  }
}

async function isIntact(path: string, { algorithm, of, is }: RemoteFile["hash"], signal?: AbortSignal) {
  const hash = createHash(algorithm).update(of);
  for await (const chunk of createReadStream(path, { signal, highWaterMark: 2 ** 20 })) hash.update(chunk);
  return hash.digest("hex") === is;
}

/** Nothing is at `target` until all of it has come and its hash is right. */
export async function download(
  needs: OnRequestNeeds,
  file: RemoteFile,
  target: string,
  signal?: AbortSignal,
): Promise<void> {
  const name = basename(target);
  // Named by the hash, so that the start of an older version is not taken up.
  const partPath = `${target}.${file.hash.is.slice(0, 12)}.part`;
  const part = await open(partPath, constants.O_WRONLY | constants.O_CREAT);
  try {
    await fill(needs, file, name, part, signal);
    await part.sync();
  } finally {
    await part.close();
  }
  if (await isIntact(partPath, file.hash, signal)) return rename(partPath, target);
  await rm(partPath);
  throw new SetupError(`${name} arrived damaged: its hash is not the one that ${needs.hubUrl} lists. Try again.`);
}
