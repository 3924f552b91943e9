import type { Config } from "../config/schema.ts";
import type { ChatRecord } from "../store/chats.ts";

const listed = new WeakMap<number[], Set<number>>();

/** A list of a thousand groups is consulted for every message. */
function includes(ids: number[], id: number): boolean {
  const set = listed.get(ids) ?? new Set(ids);
  listed.set(ids, set);
  return set.has(id);
}

/** Whether a chat may use the bot. An operator's decision in the chat overrules the config. */
export function isAllowed({ id, address, kind, access }: ChatRecord, config: Config): boolean {
  if (kind === "private") {
    const invited = config.PRIVATE_ALLOWED_USER_IDS;
    return config.ADMIN_IDS.includes(id) || (config.PRIVATE_CHAT_ENABLED && (!invited.length || invited.includes(id)));
  }
  if (access === "allowed" || access === "denied") return access === "allowed";
  return (
    config.GROUP_ACCESS === "open" ||
    includes(config.ALLOWED_CHAT_IDS, id) ||
    includes(config.ALLOWED_CHAT_IDS, address)
  );
}
