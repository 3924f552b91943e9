import type { Locale } from "skald-bot/plugin";

/** The fixed notices that a persona may word in its own way. */
export const NOTICES = [
  "hello",
  "working",
  "stopped",
  "inLine",
  "failed",
  "tooLong",
  "outOfRounds",
  "gaveUp",
  "slowDown",
  "unknownCommand",
  "adminsOnly",
  "reset",
  "muted",
  "unmuted",
  "quiet",
  "unquiet",
] as const;

export type Notices = Partial<Record<(typeof NOTICES)[number], string>>;

/** Every request pays for it. */
export const MAX_PROMPT_CHARS = 12_000;
export const MAX_NOTICE_CHARS = 1000;

export interface Persona {
  title: string;
  prompt: string;
  notices: Notices;
}

/** One persona, in one language or more. */
export type Versions = Partial<Record<Locale, Persona>>;

export function versionIn(versions: Versions | undefined, locale: Locale): Persona | undefined {
  return versions?.[locale] ?? versions?.en ?? versions?.["zh-CN"];
}
