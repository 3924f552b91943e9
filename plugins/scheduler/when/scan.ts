// Finds the stretches of a phrase that speak of time.
import { setImmediate as breathe } from "node:timers/promises";
import { chinese } from "./chinese.ts";
import { english } from "./english.ts";
import { figures } from "./figures.ts";
import { type Context, merge, type Parts } from "./parts.ts";

/** Pieces of a time that follow one another. */
export interface Run {
  start: number;
  end: number;
  parts: Parts;
}

const RULES = [...figures, ...english, ...chinese];
const TRADITIONAL =
  "後點時鐘個週禮號兩這過裡裏間頭兒從開與記幫請會議線樓門館廳車電農曆陰節國慶聖誕飯覺幾現們為將約訂預報給黃鬧來當準";
const SIMPLIFIED =
  "后点时钟个周礼号两这过里里间头儿从开与记帮请会议线楼门馆厅车电农历阴节国庆圣诞饭觉几现们为将约订预报给黄闹来当准";
const PLAIN = new Map([...`${TRADITIONAL}〇’`].map((character, index) => [character, `${SIMPLIFIED}零'`[index]]));
const VERBATIM = /"[^"]*"|“[^“”]*”|「[^「」]*」|《[^《》]*》|https?:\/\/[!-~]+/g;
/** What may stand between two pieces. */
const GLUE = /(?: [-–] |[ ,的在于]|提醒我们?|记得){0,12}/y;
/** No piece starts inside a word or a number. */
const INSIDE =
  /(?<=[a-z\d][-:./]?|[#$_])[a-z\d]|(?<=[\d零一二两三四五六七八九十百几第])[\d零一二两三四五六七八九十百半]| /y;

/** The text as the rules expect it, with what is quoted blanked. Each character keeps its place. */
export function normalize(text: string): string {
  return text
    .replace(/[！-～]/g, (wide) => String.fromCharCode(wide.charCodeAt(0) - 0xfee0))
    .replace(/[A-Z]/g, (capital) => capital.toLowerCase())
    .replace(/\s/g, " ")
    .replace(/[^ -~]/g, (character) => PLAIN.get(character) ?? character)
    .replace(VERBATIM, (quoted) => "□".repeat(quoted.length));
}

function matchAt(sticky: RegExp, text: string, at: number): RegExpExecArray | null {
  sticky.lastIndex = at;
  return sticky.exec(text);
}

let compiling: Promise<void> | undefined;

/** V8 compiles a pattern at its first two uses, for narrow and for wide text. All at once would take over 100 ms. */
export function compileRules(): Promise<void> {
  compiling ??= (async () => {
    for (const { pattern } of RULES) {
      for (const text of ["a", "a", "点", "点"]) matchAt(pattern, text, 0);
      await breathe();
    }
  })();
  return compiling;
}

/** The longest piece wins, and of two as long the earlier rule's. */
function pieceAt(text: string, start: number, context: Context): Run | undefined {
  let best: Run | undefined;
  for (const { pattern, read } of RULES) {
    const [whole = "", ...groups] = matchAt(pattern, text, start) ?? [];
    const end = start + whole.length;
    if (end <= (best?.end ?? start)) continue;
    const parts = read(
      groups.map((group) => group ?? ""),
      context,
    );
    if (parts) best = { start, end, parts };
  }
  return best;
}

function runAt(text: string, start: number, leads: boolean): Run | undefined {
  let run = pieceAt(text, start, { said: {}, leads });
  while (run) {
    const glue = matchAt(GLUE, text, run.end)?.[0] ?? "";
    const piece = pieceAt(text, run.end + glue.length, { said: run.parts, leads });
    if (!piece) break;
    run = { start, end: piece.end, parts: merge(run.parts, piece.parts) };
  }
  return run;
}

/** The runs of a normalized text, whose phrase opens at `opening`. */
export function findRuns(text: string, opening: number): Run[] {
  const runs: Run[] = [];
  for (let at = opening; at < text.length; ) {
    const run = matchAt(INSIDE, text, at) ? undefined : runAt(text, at, at === opening);
    if (run) runs.push(run);
    at = run?.end ?? at + 1;
  }
  return runs;
}
