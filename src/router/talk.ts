// What both the intake and the handler do with a message: route it, store it, and tell the plugins.

import type { Attachment, GuestQuery, Message } from "../api/events.ts";
import type { Place } from "../chats/place.ts";
import { chatFor } from "../host/chat.ts";
import type { NewEntry } from "../store/history.ts";
import { type Route, route } from "./route.ts";

export function routeIn(place: Place, message: Message): Route {
  return route(message, {
    isPrivate: place.record.kind === "private",
    allowed: place.allowed,
    muted: place.record.settings.muted ?? [],
    aliases: place.aliases,
    commands: place.runtime.registry.commands,
  });
}

export function entryOf(place: Place, message: Message, reason: string): NewEntry {
  const { replyTo, attachments } = message;
  const quotedFiles = replyTo?.attachments.map(({ kind, name }) => `[${kind}: ${name}]`) ?? [];
  return {
    chatId: place.chatId,
    threadId: place.threadId,
    messageId: message.id,
    role: "user",
    sender: message.sender,
    text: place.redact(message.text),
    date: message.date,
    reason,
    attachments: attachments.length ? attachments : undefined,
    quote: replyTo && { sender: replyTo.sender, text: place.redact([...quotedFiles, replyTo.text].join(" ").trim()) },
    forwardedFrom: message.forwardedFrom,
  };
}

export function announce(place: Place, message: Message, answering: boolean): void {
  const { registry, background } = place.runtime;
  for (const { owner, item: hook } of registry.parts("onMessage")) {
    background.run(`${owner}.onMessage`, () => hook(message, { chat: chatFor(place, owner), answering }));
  }
}

export function attachmentsOf(message: Message): Attachment[] {
  return [...message.attachments, ...(message.replyTo?.attachments ?? [])];
}

/** Whether a message could be an answer at all, which spares the others a query. */
export function mayBeAnswer(place: Place, message: Message): boolean {
  if (message.command && place.runtime.registry.commands.has(message.command.name)) return false;
  return place.isOneToOne || message.replyTo?.fromMe === true;
}

export function welcomesGuest(place: Place, { message: { sender } }: GuestQuery): boolean {
  const invited = place.runtime.config.GUEST_ALLOWED_USER_IDS;
  const named = place.speaker(sender).isOperator || invited.includes("*") || invited.includes(sender.id);
  return place.allowed && named && sender.kind !== "bot";
}
