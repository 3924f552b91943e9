// The bash that every backend runs.
import { posix } from "node:path";
import { FONT_FALLBACK } from "./fonts.ts";

/** The plugin's own files, inside the working folder. */
export const PRIVATE_FOLDER = ".skald";
/** Every process of a job inherits this variable. */
export const JOB_MARK = "SKALD_JOB";

/** Python runs a module of this name as it starts, whichever tool started it. */
const START_UP = `${PRIVATE_FOLDER}/site/sitecustomize.py`;

const LANGUAGES = {
  python: { file: `${PRIVATE_FOLDER}/main.py`, interpreter: "python3 -u" },
  shell: { file: `${PRIVATE_FOLDER}/main.sh`, interpreter: "bash" },
};

export type Language = keyof typeof LANGUAGES;

/** One word for bash, whatever the text holds. */
export function quote(text: string): string {
  if (text.includes("\0")) throw new Error("a NUL character cannot be passed to the sandbox. Write it as an escape.");
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** Only builtins see the code and the variables, so neither shows in a list of processes. */
export function scriptFor(language: Language, code: string, variables: Record<string, string>): string {
  const { file, interpreter } = LANGUAGES[language];
  return [
    `mkdir -p in out; ${makeRoomFor(file)}`,
    `printf %s ${quote(code)} > ${file} || exit`,
    `{ ${makeRoomFor(START_UP)} && printf %s ${quote(FONT_FALLBACK)} > ${START_UP}; } 2>/dev/null`,
    `export PYTHONPATH="$PWD:$PWD/${posix.dirname(START_UP)}" MPLBACKEND=Agg`,
    ...Object.entries(variables).map(([name, value]) => `export ${quote(`${name}=${value}`)} 2>/dev/null`),
    `exec ${interpreter} ${file} </dev/null`,
  ].join("\n");
}

/** Runs the script on standard input. Should the bot die meanwhile, it ends by itself soon after its time is up. */
export function selfLimited(seconds: number): string {
  return `exec timeout -s KILL ${seconds + 5} bash 2>&1`;
}

/** Removes what is there first, since writing to a FIFO would wait and writing to a link would change its target. */
export function makeRoomFor(path: string): string {
  return `mkdir -p -- ${quote(posix.dirname(path))} && rm -rf -- ${quote(path)}`;
}

/** Ends a job's processes, those that left its process group too. It goes round again for any forked meanwhile. */
export function killMarked(mark: string): string {
  return `for round in 1 2 3 4 5; do
    marked=$(grep -lsxzF ${JOB_MARK}=${mark} /proc/[0-9]*/environ | cut -d/ -f3)
    [ -n "$marked" ] || break
    kill -KILL $marked 2>/dev/null
  done; true`;
}
