import { WEB_CHAT_ID } from "../api/web-chat.ts";
import type { Config } from "../config/schema.ts";
import type { ChatRecord } from "../store/chats.ts";

type AccessFacts = Pick<ChatRecord, "id" | "address" | "parent" | "kind" | "access">;

const listed = new WeakMap<number[], Set<number>>();

/** A list of a thousand groups is consulted for every message. */
function includes(ids: number[], id: number): boolean {
  const set = listed.get(ids) ?? new Set(ids);
  listed.set(ids, set);
  return set.has(id);
}

export function isOperatorId(id: number, config: Config): boolean {
  return config.ADMIN_IDS.includes(id) || id === WEB_CHAT_ID;
}

/** Whether a chat may use the bot on the operator's keys. An operator's decision in the chat overrules the config. */
export function isSponsored({ id, address, parent, kind, access }: AccessFacts, config: Config): boolean {
  if (kind === "guest") return config.GUEST_MODE_ENABLED;
  if (kind === "private") {
    const invited = config.PRIVATE_ALLOWED_USER_IDS;
    return isOperatorId(id, config) || (config.PRIVATE_CHAT_ENABLED && (!invited.length || invited.includes(id)));
  }
  if (access === "allowed" || access === "denied") return access === "allowed";
  return (
    config.GROUP_ACCESS === "open" ||
    includes(config.ALLOWED_CHAT_IDS, id) ||
    includes(config.ALLOWED_CHAT_IDS, address) ||
    (parent !== null && includes(config.ALLOWED_CHAT_IDS, parent))
  );
}

/** Whether a chat may use the bot at all, if need be on its own keys. */
export function isAllowed(chat: AccessFacts, config: Config): boolean {
  return (
    isSponsored(chat, config) || (config.GROUP_ACCESS === "byok" && chat.kind === "group" && chat.access !== "denied")
  );
}
