// One stored delivery as calls to a channel.

import type { Channel, Destination, SendOptions } from "../api/channel.ts";
import { DeliveryError } from "../api/channel.ts";
import type { PollNews } from "../api/group.ts";
import type { RichText } from "../lib/text/rich-text.ts";
import type { Delivery, GuestAnswer, QueuedAction } from "../store/outbox.ts";

/** A channel, one of its chats, and the way back from numbers to the ids there. */
export interface Line {
  channel: Channel;
  to: Destination;
  messageOf(number: number | undefined): Promise<string | undefined>;
  memberOf(number: number): Promise<string | undefined>;
}

/** What a delivery has left behind, in the platform's own ids. */
export interface Dispatched {
  messageId?: string;
  pollId?: string;
  totals?: PollNews<string>;
}

function known<Value>(value: Value | undefined, what: string): Value {
  if (value === undefined) throw new DeliveryError({ kind: "refused" }, `${what} is not known on this platform`);
  return value;
}

async function act({ channel: { can }, to, messageOf, memberOf }: Line, action: QueuedAction): Promise<Dispatched> {
  if ("member" in action) {
    const member = { id: known(await memberOf(action.member.id), "the member"), kind: action.member.kind };
    await can.restrict?.(to, member, action.type, action.minutes);
    return {};
  }
  const id = known(await messageOf(action.messageId), "the message");
  if (action.type === "closePoll") return { totals: await can.poll?.close(to, id) };
  if (action.type === "react") await can.react?.(to, id, action.emoji);
  else if (action.type === "delete") await can.delete?.(to, id);
  else await can.pin?.(to, id, action.type === "pin");
  return {};
}

async function edit({ channel, to }: Line, id: string, content: RichText, options: SendOptions): Promise<boolean> {
  if (!channel.can.edit) return false;
  try {
    await channel.can.edit(to, id, content, options);
    return true;
  } catch (error) {
    if (error instanceof DeliveryError && error.failure.kind === "refused") return false;
    throw error;
  }
}

export async function dispatch(
  line: Line,
  delivery: Exclude<Delivery, GuestAnswer>,
  key?: string,
): Promise<Dispatched> {
  const { channel, to, messageOf } = line;
  if (delivery.type === "action") return act(line, delivery.action);
  if (delivery.type === "delete") return act(line, { type: "delete", messageId: delivery.messageId });
  if (delivery.type === "reaction") return act(line, { ...delivery, type: "react" });
  const options: SendOptions = { replyTo: await messageOf(delivery.replyTo), key };
  if (delivery.type === "poll") return known(channel.can.poll, "a poll").send(to, delivery.draft, options);
  if (delivery.type === "file")
    return { messageId: await channel.send(to, { name: delivery.name, bytes: delivery.bytes }, options) };
  if (channel.can.buttons) options.keyboard = delivery.keyboard;
  const replaced = await messageOf(delivery.replaces);
  if (replaced !== undefined && (await edit(line, replaced, delivery.content, options))) return { messageId: replaced };
  return { messageId: await channel.send(to, delivery.content, options) };
}
