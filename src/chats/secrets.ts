// A chat's keys and its plugins' secrets. Each is sealed for that chat and name, so it opens nowhere else.
import type { Provider } from "../config/schema.ts";
import type { MasterKey } from "../lib/master-key.ts";
import type { ChatRecord } from "../store/chats.ts";
import type { Parts } from "./parts.ts";

/** A key and where it may go: one value, saved and used whole. */
export interface ChatSecret {
  apiKey: string;
  baseUrl?: string;
  model?: string;
  provider?: Provider;
  /** The admin to tell when it fails. */
  setBy?: number;
}

export function secretBinding(chatId: number, name: string): string {
  return `secret:${chatId}:${name}`;
}

/** Throws on one that does not open: going on without it would mean using the operator's key. */
export function openSecrets(masterKey: MasterKey, { id, settings }: ChatRecord): Map<string, ChatSecret> {
  const sealed = Object.entries(settings.secrets ?? {});
  return new Map(sealed.map(([name, value]) => [name, JSON.parse(masterKey.open(value, secretBinding(id, name)))]));
}

/** Stores a secret, or without one removes it. */
export async function saveSecret(
  { masterKey, store }: Pick<Parts, "masterKey" | "store">,
  chatId: number,
  name: string,
  secret: ChatSecret | undefined,
): Promise<void> {
  const sealed = secret && masterKey.seal(JSON.stringify(secret), secretBinding(chatId, name));
  await store.chats.changeEntry(chatId, "secrets", name, sealed);
}
