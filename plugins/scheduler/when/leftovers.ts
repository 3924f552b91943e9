// Talk of time that the rules do not read. Where the reminder's words hold any, the time that was read may be half.
import { MONTH, WEEKDAY } from "./english.ts";
import { anyOf, type Parts, saysOnly } from "./parts.ts";

const DAYS = anyOf(
  // Misspelt ones too.
  String.raw`\b(?!birth|holi|pay)[a-z]{2,7}days?\b|\b(?:tomm?or\w*|2m[or][ro]\w*|toni(?:ght|te)|weekends?|fortnight|eod)\b`,
  String.raw`^${WEEKDAY}\b|\b${WEEKDAY}$|^(?:the )?\d\d?(?:st|nd|rd|th)\b(?! floor)|^'\d\d\b|\b\d\d?/\d\d?\b`,
  String.raw`\b(?:in|of|next|this|early|mid|late|until)[- ]${MONTH}\b|\b${MONTH} \d|\bin (?:20\d\d|a few|several)\b`,
  "农历|阴历|正月|腊月|大年|[月年]初|年底|月中|^[初中](?: |$)|[上中下]旬|昨[天晚]|前天|后晚|节假日",
  String.raw`[\d一二三四五六七八九十]月(?![饼亮报])`,
);
const HOURS = anyOf(
  String.raw`\b(?:at|on) \d|\d[ap]m\b|\d:\d\d|\bhalf \d|^[ap]\.m\b|^一点(?!点)|半夜|深夜`,
  String.raw`\b(?:minutes?|mins?|hours?|days?|weeks?) (?:before|after|early|earlier|ahead|prior)\b`,
  String.raw`提前 ?[\d一二两三四五六七八九十半]`,
);
const REPEATS = anyOf(
  String.raw`\b(?:every|each) (?:\d|other|few|couple|second|third|first|last|quarter|half)`,
  String.raw`\b(?:once|twice|times) (?:a|per) (?:day|week|month|year)|\b(?:biweekly|quarterly)\b`,
  "隔[天日周]|[单双]周|每(?:[隔逢季几]|个季)",
);

/** Beside a time of day alone, these may have been meant as its day. */
const MAYBE_A_DAY = anyOf(
  String.raw`(?:^|\bon )(?:christmas|xmas|easter|new year|halloween|valentine|thanksgiving|my birthday)`,
  String.raw`^\d\d?[-.]\d\d?\b|^(?:除夕|元旦|元宵|清明|端午|七夕|中秋|国庆|圣诞|跨年|[^ 调季细章环]{1,3}节(?!目))`,
);
/** With no time of day given, these may have been meant as one. */
const MAYBE_AN_HOUR = anyOf(
  String.raw`^\d| \d{1,4}(?:\.\d\d)?$|\b(?:morning|afternoon|evening|night|nite|dawn|dusk|sunrise|sunset|bedtime)\b`,
  String.raw`\b(?:first thing|end of (?:the )?day|(?:after|before) (?:work|school|breakfast|lunch|dinner|bed))\b`,
  "[班饭学][前后]|睡前|早中?晚",
);
const ZONE = anyOf(
  String.raw`\b(?:[ecmp][sd]t|ces?t|ees?t|bst|ist|jst|kst|hkt|sgt|msk|ae[sd]t|pacific|eastern)\b|^[ecmp]t\b`,
  String.raw`^\(?(?!(?:lunch|dinner|tea|bed|nap|break|story|check|log|track) )(?:new |los |hong )?[a-z]+ time\b(?! (?:to|for|off|sheet))`,
  "(?:美国|美东|美西|纽约|伦敦|东京|日本|英国|当地|东部|西部)时间",
);
/** A repeat has no end and no exceptions. */
const LIMIT = anyOf(
  String.raw`\b(?:until|till|except|excluding|but not|between|during|starting|times|twice)\b|^and\b`,
  String.raw`\bfor (?:the next )?\w+ (?:days?|weeks?|months?)`,
  String.raw`除了|除外|直到|为止|截止|连续|持续|[两二三四五六\d]次|^[、和]`,
);
/** As in "at 6 30". */
const LOOSE_MINUTES = /^[0-5]\d(?: |$)/;

/** `words` are normalized, and `parts` are what was read beside them. */
export function holdsTime(words: string, parts: Parts): boolean {
  const { clock, part, delay, repeat } = parts;
  const needsHour = !clock && !delay && repeat?.unit !== "minute";
  const signs = [
    DAYS,
    HOURS,
    REPEATS,
    repeat && LIMIT,
    clock && ZONE,
    clock?.form === "spoken" && !clock.half && !clock.minute && LOOSE_MINUTES,
    saysOnly(parts, "clock", "part") && MAYBE_A_DAY,
    needsHour && (part ? /^\d/ : MAYBE_AN_HOUR),
  ];
  return signs.some((sign) => sign instanceof RegExp && sign.test(words));
}
