// Numbers as words. Each reader takes digits too, and gives NaN for what is no number.

const ONES = `zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
  seventeen eighteen nineteen`.split(/\s+/);
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
const ORDINALS =
  `first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth
  fifteenth sixteenth seventeenth eighteenth nineteenth twentieth`.split(/\s+/);
const VALUES = new Map<string, number>([
  ...ONES.map((word, index) => [word, index] as const),
  ...TENS.map((word, index) => [word, 10 * (index + 2)] as const),
  ...ORDINALS.map((word, index) => [word, index + 1] as const),
  ["thirtieth", 30],
  ["oh", 0],
]);

const anyOf = (words: string[]): string => `(?:${words.join("|")})\\b`;

export const ENGLISH_NUMBER: string = `(?:${anyOf(TENS)}(?:(?:-| )${anyOf(ONES.slice(1, 10))})?|${anyOf(ONES)})`;
export const ENGLISH_ORDINAL: string = `(?:\\d\\d?(?:st|nd|rd|th)|(?:(?:twenty|thirty)(?:-| ))?${anyOf(ORDINALS)}|thirtieth)`;

export function englishNumber(text: string): number {
  if (/^\d/.test(text)) return Number.parseFloat(text);
  return text.split(/[- ]+/).reduce((sum, word) => sum + (VALUES.get(word) ?? Number.NaN), 0);
}

const DIGITS = "零一二三四五六七八九";

export const CHINESE_NUMBER: string = String.raw`(?:\d{1,9}(?:\.\d{1,9})?|[零一二两三四五六七八九十百]{1,6})`;

/** Rough ones, such as 两三 and 一百二, are no numbers. */
export function chineseNumber(text: string): number {
  if (/^\d/.test(text)) return Number(text);
  const digits = text.replace(/[零一二两三四五六七八九]/g, (digit) =>
    String(DIGITS.indexOf(digit.replace("两", "二"))),
  );
  if (/^(\d{4}|0?\d)$/.test(digits)) return Number(digits);
  const match = /^(?:(\d)百)?(?:(\d?)十(\d)?|0(\d))?$/.exec(digits);
  if (!match) return Number.NaN;
  const [, hundreds = 0, tens, ones, loneOnes = 0] = match;
  return 100 * Number(hundreds) + 10 * Number(tens === "" ? 1 : (tens ?? 0)) + Number(ones ?? loneOnes);
}
