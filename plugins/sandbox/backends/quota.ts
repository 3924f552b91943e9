// The kernel's limits bind each process and each file. These bind a local sandbox as a whole.
import { readdir, readFile } from "node:fs/promises";
import { quote } from "../shell.ts";
import { onHost } from "./host-shell.ts";

/** A process may end at any moment. */
const readOrEmpty = (path: string): Promise<string> => readFile(path, "utf8").catch(() => "");

async function childrenOf(pid: string): Promise<string[]> {
  const threads = await readdir(`/proc/${pid}/task`).catch(() => []);
  const lists = await Promise.all(threads.map((thread) => readOrEmpty(`/proc/${pid}/task/${thread}/children`)));
  return lists.join(" ").match(/\d+/g) ?? [];
}

/** Of a process and all below it. Pages that they share count once. */
export async function memoryMb(pid: string): Promise<number> {
  const ownKb = Number(/^Pss:\s*(\d+)/m.exec(await readOrEmpty(`/proc/${pid}/smaps_rollup`))?.[1] ?? 0);
  const below = await Promise.all((await childrenOf(pid)).map(memoryMb));
  return below.reduce((sum, mb) => sum + mb, ownKb / 1024);
}

export async function diskMb(folder: string): Promise<number> {
  // Files that vanish while it counts are errors to `du`.
  return Number.parseInt(await onHost(`du -sk -- ${quote(folder)} 2>/dev/null; true`), 10) / 1024;
}
