// What both the intake and the handlers do with a message: route it, and put it in the history's form.

import type { Attachment, GuestQuery, Message } from "../api/events.ts";
import type { Conversation } from "../chats/conversation.ts";
import { isIgnored, isOperator } from "../chats/rights.ts";
import { coreSetting } from "../chats/settings.ts";
import type { Catalog } from "../host/registry.ts";
import type { NewEntry } from "../store/history.ts";
import type { Route } from "./route.ts";
import { route } from "./route.ts";

export function routeIn(conversation: Conversation, message: Message, { commands }: Catalog): Route {
  const { kind, allowed, record, config } = conversation;
  const { command, sender } = message;
  const wanted = command && command.addressee !== "another_bot" ? commands.get(command.name)?.item : undefined;
  if (isIgnored(conversation, sender, wanted)) return { action: "drop", reason: "blocked" };
  // Whoever else writes in a chat that is held in their name is the owner.
  if (conversation.ownerId && allowed && sender.id !== record.id) return { action: "store", reason: "unaddressed" };
  const [muted, aliases] = [record.settings.muted ?? [], coreSetting(record, config, "aliases")];
  return route(message, { isPrivate: kind === "private", allowed, muted, aliases, commands });
}

/** Whether a message could answer a screen's question at all, which spares the others a query. */
export function mayBeAnswer({ oneToOne }: Conversation, message: Message, { commands }: Catalog): boolean {
  if (message.command && commands.has(message.command.name)) return false;
  return oneToOne || message.replyTo?.fromMe === true;
}

export function welcomesGuest({ allowed, config }: Conversation, { message: { sender } }: GuestQuery): boolean {
  const invited = config.GUEST_ALLOWED_USER_IDS;
  const named = isOperator(sender, config) || invited.includes("*") || invited.includes(sender.id);
  return allowed && named && sender.kind !== "bot";
}

export function entryOf(conversation: Conversation, message: Message, reason: string): NewEntry {
  const { replyTo, attachments } = message;
  const quotedFiles = replyTo?.attachments.map(({ kind, name }) => `[${kind}: ${name}]`) ?? [];
  const quoted = replyTo?.whole ? `[selected] ${replyTo.text}\n[from] ${replyTo.whole}` : replyTo?.text;
  return {
    chatId: conversation.chatId,
    threadId: conversation.threadId,
    messageId: message.id,
    role: "user",
    sender: message.sender,
    text: conversation.redact(message.text),
    date: message.date,
    reason,
    attachments: attachments.length ? attachments : undefined,
    quote: replyTo && {
      sender: replyTo.sender,
      text: conversation.redact([...quotedFiles, quoted].join(" ").trim()),
    },
    replyTo: replyTo?.id,
    forwardedFrom: message.forwardedFrom,
    albumId: message.albumId,
    albumItems: message.albumItems,
  };
}

export function attachmentsOf(message: Message): Attachment[] {
  return [...message.attachments, ...(message.replyTo?.attachments ?? [])];
}
