// One stored delivery as calls to a channel.

import type { Channel, Destination, SendOptions } from "../api/channel.ts";
import { DeliveryError, refused } from "../api/channel.ts";
import type { PollNews } from "../api/group.ts";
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
  if (value === undefined) throw refused(`${what} is not known on this platform`);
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

/** Undefined if the channel lacks the call or refuses it. Nothing was shown then, so another way may be tried. */
async function attempt(call: Promise<string> | undefined): Promise<string | undefined> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof DeliveryError && error.failure.kind === "refused") return undefined;
    throw error;
  }
}

/** An edit goes before a new message, and blocks before text. Returns the id of the message that shows it. */
async function show(
  { channel, to, messageOf }: Line,
  { content, blocks, replaces }: Extract<Delivery, { type: "text" }>,
  options: SendOptions,
): Promise<string> {
  const { can } = channel;
  const id = await messageOf(replaces);
  const edited =
    id === undefined
      ? undefined
      : ((await attempt(blocks && can.blocks?.edit(to, id, blocks, options).then(() => id))) ??
        (await attempt(can.edit?.(to, id, content, options).then(() => id))));
  return (
    edited ?? (await attempt(blocks && can.blocks?.send(to, blocks, options))) ?? channel.send(to, content, options)
  );
}

/** A voice note that is refused goes as its words. */
async function sendFile(
  { channel, to }: Line,
  { name, bytes, spoken }: Extract<Delivery, { type: "file" }>,
  options: SendOptions,
): Promise<string> {
  if (!spoken) return channel.send(to, { name, bytes }, options);
  return (
    (await attempt(channel.send(to, { name, bytes, isVoice: true }, options))) ?? channel.send(to, spoken, options)
  );
}

export async function dispatch(
  line: Line,
  delivery: Exclude<Delivery, GuestAnswer>,
  tried: Pick<SendOptions, "key" | "triedSince">,
): Promise<Dispatched> {
  const { channel, to, messageOf } = line;
  if (delivery.type === "action") return act(line, delivery.action);
  if (delivery.type === "delete") return act(line, { type: "delete", messageId: delivery.messageId });
  if (delivery.type === "reaction") return act(line, { ...delivery, type: "react" });
  const options: SendOptions = { replyTo: await messageOf(delivery.replyTo), ...tried };
  if (delivery.type === "poll") return known(channel.can.poll, "a poll").send(to, delivery.draft, options);
  if (delivery.type === "sticker")
    return { messageId: await known(channel.can.sticker, "a sticker").send(to, delivery.stickerId, options) };
  if (delivery.type === "file") return { messageId: await sendFile(line, delivery, options) };
  if (delivery.notify && to.kind === "group") options.notify = await line.memberOf(delivery.notify);
  if (channel.can.buttons) options.keyboard = delivery.keyboard;
  return { messageId: await show(line, delivery, options) };
}
