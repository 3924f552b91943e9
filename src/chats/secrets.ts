// A chat's keys and its plugins' secrets. Each is sealed for that chat and name, so it opens nowhere else.
import type { Provider } from "../config/schema.ts";
import type { MasterKey } from "../lib/master-key.ts";
import type { ChatRecord } from "../store/chats.ts";
import type { Store } from "../store/index.ts";
import { BINDINGS } from "../store/sealed.ts";

/** The name of a chat's own model key among its secrets. */
export const MODEL_KEY = "model";

/** A key and where it may go: one value, saved and used whole. */
export interface ChatSecret {
  apiKey: string;
  baseUrl?: string;
  model?: string;
  provider?: Provider;
  /** The admin to tell when it fails. */
  setBy?: number;
}

export function pluginSecretName(owner: string, name: string): string {
  return `${owner}/${name}`;
}

/** Throws on one that does not open: going on without it would mean using the operator's key. */
export function openSecrets(masterKey: MasterKey, { id, settings }: ChatRecord): Map<string, ChatSecret> {
  const sealed = Object.entries(settings.secrets ?? {});
  return new Map(sealed.map(([name, value]) => [name, JSON.parse(masterKey.open(value, BINDINGS.secret(id, name)))]));
}

/** Stores a secret, or without one removes it. False if there was none to remove. */
export function saveSecret(
  { masterKey, store }: { masterKey: MasterKey; store: Store },
  chatId: number,
  name: string,
  secret: ChatSecret | undefined,
): Promise<boolean> {
  const sealed = secret && masterKey.seal(JSON.stringify(secret), BINDINGS.secret(chatId, name));
  return store.chats.changeEntry(chatId, "secrets", name, sealed);
}
