import type { Config } from "../config/schema.ts";
import type { ChatRecord } from "../store/chats.ts";

const listed = new WeakMap<number[], Set<number>>();

/** A list of a thousand groups is consulted for every message. */
function includes(ids: number[], id: number): boolean {
  const set = listed.get(ids) ?? new Set(ids);
  listed.set(ids, set);
  return set.has(id);
}

/** Whether a chat may use the bot on the operator's keys. An operator's decision in the chat overrules the config. */
export function isSponsored({ id, address, parent, kind, access }: ChatRecord, config: Config): boolean {
  if (kind === "guest") return config.GUEST_MODE_ENABLED;
  if (kind === "private") {
    const invited = config.PRIVATE_ALLOWED_USER_IDS;
    return config.ADMIN_IDS.includes(id) || (config.PRIVATE_CHAT_ENABLED && (!invited.length || invited.includes(id)));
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
export function isAllowed(chat: ChatRecord, config: Config): boolean {
  return (
    isSponsored(chat, config) || (config.GROUP_ACCESS === "byok" && chat.kind === "group" && chat.access !== "denied")
  );
}
