// The values of a key entry, as people paste them.

import { setting } from "../api/setting.ts";
import type { Label } from "../lib/text/locale.ts";

const MAX_KEY_CHARS = 4000;
const MAX_URL_CHARS = 300;

export type KeyField = "baseUrl" | "apiKey" | "model";

/** One of the things that a group can have a key for, whichever part of the bot needs it. */
export interface KeySlot {
  /** Its name among the chat's secrets. */
  name: string;
  label: Label;
  /** What is asked for, in order. */
  fields: KeyField[];
  /** It is a model, which may speak any of the protocols. */
  hasProtocol?: boolean;
  warning?: Label;
  /** A plugin's secret has no live check, and may be any text. */
  isChecked: boolean;
}

function readBaseUrl(text: string): string | undefined {
  const url = text.length <= MAX_URL_CHARS ? setting.url().safeParse(text).data : undefined;
  return url && !/[\s@?#]/.test(url) ? url : undefined;
}

/** A key sent a step late would be shown and logged as the model's name. */
function readModel(text: string, apiKey: string | undefined): string | undefined {
  const isKey =
    text === apiKey || /^(sk|tvly|gsk|xai|hf)[-_]|^AIza|[a-z\d]{28}|[a-f\d]{16}|[a-f\d]{4}-[a-f\d]{12}/i.test(text);
  return /^[\w@][\w.:/@+-]{0,99}$/.test(text) && !isKey && !/^https?:/.test(text) ? text : undefined;
}

function readKey(text: string, { isChecked }: KeySlot): string | undefined {
  if (!text || text.length > MAX_KEY_CHARS) return undefined;
  if (!isChecked) return text;
  const key = setting.secret().safeParse(text.replace(/^Bearer\s+|^["'“`]|["'”`]$/gi, "")).data;
  return key && !/^https?:/i.test(key) ? key : undefined;
}

/** Undefined if the text cannot be that field's value. */
export function readKeyField(
  slot: KeySlot,
  field: KeyField,
  text: string,
  soFar: { apiKey?: string },
): string | undefined {
  if (field === "apiKey") return readKey(text, slot);
  return field === "baseUrl" ? readBaseUrl(text) : readModel(text, soFar.apiKey);
}
