import * as z from "zod";
import { canonicalTimezone } from "../lib/local-time.ts";
import { isTooDeep, TOO_DEEP } from "../lib/nesting.ts";
import type { Label } from "../lib/text/locale.ts";
import { numberOfRef, readRef } from "./ids.ts";

const TRUTH: Record<string, boolean> = {
  true: true,
  yes: true,
  on: true,
  1: true,
  false: false,
  no: false,
  off: false,
  0: false,
};
/** What people paste after the base URL. */
const ROUTE = /\/(chat\/completions|responses|messages|images\/generations|audio\/(transcriptions|speech))$/;

function asText(value: unknown): unknown {
  return typeof value === "number" ? String(value) : typeof value === "string" ? value.trim() : value;
}

function asNumber(value: unknown): unknown {
  if (typeof value !== "string") return value;
  // NFKC reads the digits and signs of a Chinese keyboard.
  const digits = value.normalize("NFKC").replace("−", "-").trim();
  return /^[-+]?(\d+(\.\d+)?|\.\d+)$/.test(digits) ? Number(digits) : value;
}

function asList(value: unknown): unknown {
  const items = typeof value === "string" ? value.split(/[,，、\n]/) : Array.isArray(value) ? value : [value];
  return items.map(asText).filter((item) => item !== "");
}

function bounded(number: z.ZodNumber, { min = 0, max }: Range): z.ZodType<number> {
  const low = number.min(min, `must be at least ${min}`);
  return z.preprocess(asNumber, max === undefined ? low : low.max(max, `must be at most ${max}`));
}

function listOf<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z.preprocess((value) => {
    // `["a", "b"]` written in the environment.
    const written = typeof value === "string" && /^\s*\[(.*)\]\s*$/s.exec(value);
    return asList(written ? (written[1] ?? "").replace(/["']/g, "") : value);
  }, z.array(item));
}

function idOf(bareRef: "group" | "person"): z.ZodType<number> {
  const read = (value: unknown): unknown => {
    const named = typeof value === "string" ? readRef(value) : undefined;
    if (!named) return asNumber(value);
    return (named.isUser || bareRef === "person" ? 1 : -1) * numberOfRef(named.ref);
  };
  return z.preprocess(
    read,
    z.int("must be a numeric Telegram id, or a platform and its id such as qq:123, not a name"),
  );
}

interface Range {
  /** 0 unless given. */
  min?: number;
  max?: number;
}

/**
 * Schemas for config keys. Each reads its value as people write it in JSON or the environment: `"10"` for 10,
 * `"yes"` for true, `a, b` for a list. Add `.default()` or `.optional()`, then `.describe()`.
 */
export const setting = {
  text: (): z.ZodType<string> => z.preprocess(asText, z.string("must be text")),

  /** A key or token. Give it a name ending in `_KEY`, `_TOKEN`, `_SECRET` or `_PASSWORD`, and it is never shown. */
  secret: (): z.ZodType<string> =>
    z.preprocess(
      asText,
      z
        .string("must be text")
        .regex(/^[!-~]+$/, "must be plain ASCII with no spaces inside")
        .meta({ writeOnly: true }),
    ),

  integer: (range: Range = {}): z.ZodType<number> => bounded(z.int("must be a whole number"), range),

  number: (range: Range = {}): z.ZodType<number> => bounded(z.number("must be a number"), range),

  /** A time limit, from one second to one day. */
  seconds: (): z.ZodType<number> => setting.number({ min: 1, max: 86_400 }),

  flag: (): z.ZodType<boolean> =>
    z.preprocess((value) => TRUTH[String(value).trim().toLowerCase()] ?? value, z.boolean("must be true or false")),

  choice: <const Option extends string>(
    options: readonly Option[],
    synonyms: Record<string, Option> = {},
  ): z.ZodType<Option> =>
    z.preprocess((value) => {
      const fold = (text: unknown): string => String(text).trim().toLowerCase().replaceAll("-", "_");
      return options.find((option) => fold(option) === fold(value)) ?? synonyms[fold(value)] ?? value;
    }, z.enum(options)),

  /** An http(s) base URL, without a trailing slash or route. */
  url: (): z.ZodType<string> =>
    z.preprocess(
      (value) => (typeof value === "string" ? value.trim().replace(/\/+$/, "").replace(ROUTE, "") : value),
      z.url({ protocol: /^https?$/, error: "must be a URL that starts with http:// or https://" }),
    ),

  timezone: (): z.ZodType<string> =>
    z.preprocess(
      (value) => (typeof value === "string" ? (canonicalTimezone(value.trim()) ?? value) : value),
      z.string().refine(canonicalTimezone, "must be a time zone such as Asia/Shanghai or Europe/Lisbon"),
    ),

  /** A chat: a Telegram id, a group elsewhere as `qq:123`, or a private chat there as `qq:user:123`. */
  id: (): z.ZodType<number> => idOf("group"),

  /** A person: a Telegram id, or `qq:123`. */
  userId: (): z.ZodType<number> => idOf("person"),

  list: listOf,

  /** An object, which the environment gives as JSON text. */
  json: <Value>(schema: z.ZodType<Value>): z.ZodType<Value> =>
    z.preprocess((value, context) => {
      try {
        const parsed: unknown = typeof value === "string" ? JSON.parse(value) : value;
        if (!isTooDeep(parsed)) return parsed;
        context.addIssue(`must not be ${TOO_DEEP}`);
      } catch {
        context.addIssue("must be JSON");
      }
    }, schema),
};

export type ConfigShape = Record<string, z.ZodType>;

export type ConfigOf<Shape extends ConfigShape> = { [Key in keyof Shape]: z.output<Shape[Key]> };

/** Something that each group's admins choose. /gadmin draws its page from this, so it needs no panel code. */
export interface GroupSetting<Value = unknown> {
  /** Up to 32 letters, digits and `_`, shared by all plugins. */
  key: string;
  label: Label;
  /** What to type, shown when the setting is opened. */
  hint?: Label;
  /** Reads what an admin types. Build it with `setting`. */
  schema: z.ZodType<Value>;
  /** Holds until a group sets its own. A setting whose default is a boolean is switched with one press. */
  default: Value;
  /** The default is the operator's own text, and is not shown. */
  hidesDefault?: boolean;
  /** A private chat is not offered it. */
  groupsOnly?: boolean;
  /** The heading under which the console shows it. */
  section?: Label;
  /** /gadmin keeps it off its first page, behind a button of this name, such as `STYLE_MENU`. */
  menu?: Label;
  /** The console gives it a box of several lines. */
  isLong?: boolean;
  /** The console asks before it changes the value, with these words. */
  warning?: Label;
  /** Values to offer as buttons. */
  choices?: { label: Label; value: Value }[];
}
