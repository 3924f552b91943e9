import type { ChatMember } from "grammy/types";
import type { Sender } from "../../api/events.ts";
import type { MemberRights } from "../../api/group.ts";
import { SECOND } from "../../lib/time.ts";
import type { TelegramClient } from "./client.ts";
import { delivering } from "./delivery.ts";
import { senderOfUser } from "./messages.ts";

const LOOKUP = { deadline: 14 * SECOND };
/** Every administrator has the first, even one who was promoted only for the title. */
const NO_RIGHTS = ["can_manage_chat", "can_be_edited"];
const RIGHTS = [
  ["pin", "can_pin_messages"],
  ["delete", "can_delete_messages"],
  ["restrict", "can_restrict_members"],
] as const;

function hasRights(member: ChatMember): boolean {
  if (member.status !== "administrator") return member.status === "creator";
  return Object.entries(member).some(
    ([name, value]) => name.startsWith("can_") && value === true && !NO_RIGHTS.includes(name),
  );
}

function administrators(client: TelegramClient, chat_id: number): Promise<ChatMember[]> {
  return delivering(
    client,
    client.call((api, signal) => api.getChatAdministrators({ chat_id }, signal), LOOKUP),
  );
}

/** Throws if Telegram does not say. Undefined stands for someone who is no admin. */
async function lookUp(client: TelegramClient, chat_id: number, user_id: number): Promise<ChatMember | undefined> {
  try {
    return await client.call((api, signal) => api.getChatMember({ chat_id, user_id }, signal), LOOKUP);
  } catch {
    // getChatMember is only promised to bots that are admins themselves.
    return (await administrators(client, chat_id)).find(({ user }) => user.id === user_id);
  }
}

export async function isAdmin(client: TelegramClient, chatId: number, userId: number): Promise<boolean> {
  const member = await lookUp(client, chatId, userId);
  return member !== undefined && hasRights(member);
}

export async function rightsOf(client: TelegramClient, chatId: number, userId: number): Promise<MemberRights> {
  // An anonymous admin speaks under the group's own id, and which one it is cannot be known.
  if (userId < 0) return { isAdmin: userId === chatId, rights: [] };
  const member = await lookUp(client, chatId, userId);
  if (member?.status !== "administrator" && member?.status !== "creator") return { isAdmin: false, rights: [] };
  const held = RIGHTS.filter(([, field]) => member.status === "creator" || member[field]);
  return { isAdmin: true, rights: held.map(([right]) => right) };
}

/** Those who hide their names stay hidden. */
export async function admins(client: TelegramClient, chatId: number): Promise<Sender<string>[]> {
  const named = (await administrators(client, chatId)).filter(
    (admin) => !("is_anonymous" in admin && admin.is_anonymous),
  );
  return named.map(({ user }) => senderOfUser(user));
}

/** A group's default permissions bind a bot that is no admin, and no update tells of a change to them. */
export async function mayWrite(client: TelegramClient, chat_id: number, user_id: number): Promise<boolean | undefined> {
  const me = await client.call((api, signal) => api.getChatMember({ chat_id, user_id }, signal), LOOKUP);
  if (me.status === "administrator") return true;
  if (me.status === "restricted" && !me.can_send_messages) return false;
  return (await client.call((api, signal) => api.getChat({ chat_id }, signal), LOOKUP)).permissions?.can_send_messages;
}
