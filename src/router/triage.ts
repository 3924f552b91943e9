// Where an event goes: nowhere, straight into the history, or into a lane.

import type { ChatActivity, Message, Sender } from "../api/events.ts";
import type { Conversation } from "../chats/conversation.ts";
import type { Catalog } from "../host/registry.ts";
import { LONG_KEY } from "../inbox/lane-worker.ts";
import type { Interruption } from "../store/inbox.ts";
import { mayBeAnswer, routeIn, welcomesGuest } from "./talk.ts";

export type Triage =
  /** It needs no handler. */
  | { to: "nowhere" }
  | { to: "history"; message: Message; reason: string }
  | {
      to: "plain" | "urgent";
      /** See `nextBeside`. */
      orderKey: string | null;
      /** Whose /stop drops it while it waits. */
      askerId?: number;
      /** It acts on the conversation's jobs at once. */
      interrupts?: { how: Interruption; senderId: number };
    };

const INTERRUPTING = new Map<string, Interruption>([
  ["stop", "stopped"],
  ["cancel", "cancelled"],
]);

const TALK_KEY = "talk";
const TALK: Triage = { to: "plain", orderKey: TALK_KEY };

function fromMember({ id }: Sender, asks: boolean): Triage {
  return { to: "plain", orderKey: `member ${id}`, askerId: asks ? id : undefined };
}

function triageCommand(
  conversation: Conversation,
  name: string,
  { id: senderId }: Sender,
  { commands }: Catalog,
): Triage {
  const how = INTERRUPTING.get(name);
  // In a group only an admin may cancel, which takes a question to the platform. Keys are never typed there.
  const acts = how === "cancelled" ? conversation.oneToOne : conversation.allowed;
  const interrupts = how && acts ? { how, senderId } : undefined;
  const { urgent, passesSlowTurns, long } = commands.get(name)?.item ?? {};
  if (urgent) return { to: "urgent", orderKey: `command ${name} ${senderId}`, interrupts };
  if (long) return { to: "plain", orderKey: LONG_KEY + name, askerId: senderId };
  return { to: "plain", orderKey: passesSlowTurns ? TALK_KEY : null, interrupts };
}

/**
 * Most messages are talk that needs no answer. Where nothing in the chat is waiting that could change the verdict or
 * the order, such talk is settled at once, with the same result as if it had been queued.
 */
function triageMessage(conversation: Conversation, message: Message, catalog: Catalog, isBusy: boolean): Triage {
  const verdict = routeIn(conversation, message, catalog);
  if (verdict.action === "command") return triageCommand(conversation, verdict.name, message.sender, catalog);
  if (verdict.action === "answer") return fromMember(message.sender, true);
  if (mayBeAnswer(conversation, message, catalog)) return fromMember(message.sender, true);
  if (message.albumId) return fromMember(message.sender, false);
  if (isBusy || verdict.action === "refuse") return TALK;
  return verdict.action === "store" ? { to: "history", message, reason: verdict.reason } : { to: "nowhere" };
}

export function triage(conversation: Conversation, event: ChatActivity, catalog: Catalog, isBusy: boolean): Triage {
  if (conversation.ownerId && !conversation.allowed) return { to: "nowhere" };
  switch (event.type) {
    case "message":
      return event.edited
        ? fromMember(event.message.sender, false)
        : triageMessage(conversation, event.message, catalog, isBusy);
    case "button":
      return { to: "urgent", orderKey: `press ${event.press.sender.id}` };
    case "stop":
      return { to: "urgent", orderKey: "stop", interrupts: { how: "stopped", senderId: event.sender.id } };
    case "guest":
      return welcomesGuest(conversation, event) ? fromMember(event.message.sender, false) : { to: "nowhere" };
    case "joined":
      return conversation.allowed ? TALK : { to: "nowhere" };
    case "deleted":
      // Behind all that waits, since the message itself may be among that.
      return conversation.allowed ? { to: "plain", orderKey: null } : { to: "nowhere" };
    case "added":
      return { to: "plain", orderKey: null };
  }
}
