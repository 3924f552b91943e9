// Parts a phrase into its time and the reminder's words, and makes sure that no time hides among those.
import { holdsTime } from "./leftovers.ts";
import { anyOf, merge, type Parts, saysOnly, Unsure } from "./parts.ts";
import { findRuns, normalize, type Run } from "./scan.ts";

export interface Phrase {
  parts: Parts;
  /** As they were typed. */
  words: string;
}

const OPENING =
  /^ *(?:(?:please|pls|remind|me|us)\b[ ,]*|(?:请|麻烦你?|帮我|记得|提醒(?:一下)?(?:我们?|大家)?(?:一下)?|我们?|在|从|于|大[概约]|(?:待会|等下|等会|一会)儿?)[ ,:]*)*/;
/** What ties the words to a time before them. */
const JOINT =
  /^(?:[,，:：。]|\.(?=\s)|\s+[-–—](?=\s))?\s*(?:to\s+(?=\S)|[请請]?提醒我[们們]?(?:一下)?[\s,，:：]*(?=[^\s们們]))?/i;

/** Words that make the time after them the subject of the reminder, or only a limit: "pack for tomorrow". */
const BINDS_NEXT = anyOf(
  String.raw`\b(?:for|about|of|from|to|until|till|before|after|since|than|between|and|or|not|except|the|an?|my|our|last|next|is|are|was|were|starts?|opens?|closes?|ends?|leaves?|due|expires?) *$`,
  "(?:[到至或和是前上非不]|除了|关于|准备|[-~]) *$",
);
const BINDS_PREVIOUS = anyOf(
  String.raw`^ *(?:ago|before|after|earlier|prior|ahead|early|from|or|until|till|through|and a|ish|week)\b`,
  String.raw`^ *(?:[-–~/+]|to|and) *\d|^[-/'.]?[a-z]*\d+(?!\d)(?:[ -~分]|$)|^-[a-z]`,
  "^(?:的|[以之]?前(?![往台去端])|[以之]?[内后](?![台端])|[多几半差](?:[ ,]|$)|或|[到至][\\d下周明])",
);
/** In "tomorrow book a table at 7pm", the hour is the table's. */
const REPORTS = /\b(?:that|about|book|reserve|schedule|move|tell|confirm)\b|[订约]|告诉|通知/;

/** Whether a time may be taken from where it stands, when it does not open the phrase. */
function standsFree({ start, end, parts }: Run, text: string, first: Run | undefined): boolean {
  const isLast = !/[^ .!。]/.test(text.slice(end));
  if (BINDS_NEXT.test(text.slice(Math.max(0, start - 20), start))) return false;
  if (!first) {
    if (isLast || parts.delay) return true;
    // In the middle, "Friday" may be a name, "at 5" an address, and one word before an hour a day that we do not know.
    if (!parts.clock || !saysOnly(parts, "clock", "part")) return Boolean(parts.clock);
    const isPlain = parts.clock.half !== undefined || parts.clock.form !== "spoken";
    return isPlain && text.startsWith("at ", start) && text.slice(0, start).trim().includes(" ");
  }
  const addsHour = saysOnly(parts, "clock", "part", "offset") && !first.parts.clock;
  const addsRepeat = parts.repeat && saysOnly(first.parts, "clock", "part");
  return isLast && Boolean(addsHour || addsRepeat) && !REPORTS.test(text.slice(first.end, start));
}

function wordsAround(runs: Run[], typed: string, opening: number): string {
  const gaps = [{ end: opening }, ...runs].map(({ end }, index) => {
    const gap = typed.slice(end, runs[index]?.start);
    const joined = (index || opening ? gap.replace(JOINT, "") : gap).trim();
    return runs[index] ? joined.replace(/[,，:：在]$/, "") : joined;
  });
  return gaps.filter((gap) => !/^[.!。！]?$/.test(gap)).join(" ");
}

/** The time may open the phrase, close it, be split between both ends, or stand alone in its middle. */
export function readPhrase(typed: string): Phrase {
  const text = normalize(typed);
  const opening = OPENING.exec(text)?.[0].length ?? 0;
  const runs = findRuns(text, opening);
  const [first, second, third] = runs;
  if (!first) throw new Unsure("noTime");
  const isPlaced =
    first.start === opening
      ? !second || standsFree(second, text, first)
      : !second && standsFree(first, text, undefined);
  if (!isPlaced || third || runs.some(({ end }) => BINDS_PREVIOUS.test(text.slice(end, end + 20))))
    throw new Unsure("leftover");
  const parts = merge(first.parts, second?.parts ?? {});
  if (parts.doubt) throw new Unsure(parts.doubt);
  const words = wordsAround(runs, typed, opening);
  if (holdsTime(normalize(words), parts)) throw new Unsure("leftover");
  return { parts, words };
}
