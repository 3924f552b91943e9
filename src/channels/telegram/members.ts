import type { ChatMember } from "grammy/types";
import { SECOND } from "../../lib/time.ts";
import type { TelegramClient } from "./client.ts";
import { delivering } from "./delivery.ts";

const LOOKUP = { deadline: 14 * SECOND };
/** Every administrator has the first, even one who was promoted only for the title. */
const NO_RIGHTS = ["can_manage_chat", "can_be_edited"];

function hasRights(member: ChatMember): boolean {
  if (member.status !== "administrator") return member.status === "creator";
  return Object.entries(member).some(
    ([name, value]) => name.startsWith("can_") && value === true && !NO_RIGHTS.includes(name),
  );
}

/** Throws if Telegram does not say. */
export async function isAdmin(client: TelegramClient, chat_id: number, user_id: number): Promise<boolean> {
  try {
    return hasRights(await client.call((api, signal) => api.getChatMember({ chat_id, user_id }, signal), LOOKUP));
  } catch {
    // getChatMember is only promised to bots that are admins themselves.
    const admins = await delivering(
      client,
      client.call((api, signal) => api.getChatAdministrators({ chat_id }, signal), LOOKUP),
    );
    return admins.some((admin) => admin.user.id === user_id && hasRights(admin));
  }
}

/** A group's default permissions bind a bot that is no admin, and no update tells of a change to them. */
export async function mayWrite(client: TelegramClient, chat_id: number, user_id: number): Promise<boolean | undefined> {
  const me = await client.call((api, signal) => api.getChatMember({ chat_id, user_id }, signal), LOOKUP);
  if (me.status === "administrator") return true;
  if (me.status === "restricted" && !me.can_send_messages) return false;
  return (await client.call((api, signal) => api.getChat({ chat_id }, signal), LOOKUP)).permissions?.can_send_messages;
}
