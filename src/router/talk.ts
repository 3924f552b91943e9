// What both the intake and the handler do with a message: route it, store it, and tell the plugins.
import type { Attachment, Message } from "../channels/events.ts";
import type { Place } from "../host/place.ts";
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
    background.run(`${owner}.onMessage`, () => hook(message, { chat: place.chat(owner), answering }));
  }
}

export function attachmentsOf(message: Message): Attachment[] {
  return [...message.attachments, ...(message.replyTo?.attachments ?? [])];
}
