import { fromEarlierAddress, type Happening, type Inbound, type Message } from "../api/events.ts";
import type { Parts } from "../chats/parts.ts";
import { Place } from "../chats/place.ts";
import { laneName } from "../inbox/inbox.ts";
import { encodePayload } from "../inbox/payload.ts";
import type { ChatRecord } from "../store/chats.ts";
import type { Lane, NewInboxRow } from "../store/inbox.ts";
import type { Store } from "../store/index.ts";
import { announce, entryOf, mayBeAnswer, routeIn, welcomesGuest } from "./talk.ts";

interface Arrival {
  row: NewInboxRow;
  place: Place;
  /** The bot has left the chat. */
  removed?: boolean;
  /** Set if it is queued. */
  lane?: Lane;
  /** Set if it goes straight into history. */
  talk?: { message: Message; reason: string };
}

/** An event that needs no handler. Its row is only there so that a redelivery does nothing. */
function settled(place: Place, key: string): Arrival {
  const { chatId: chat_id, threadId: thread_id, address } = place;
  return { place, row: { key, chat_id, thread_id, address, urgent: 0, payload: null, created_at: Date.now() } };
}

/**
 * Most messages are talk that needs no answer. Where nothing in the chat is waiting that could change the verdict or
 * the order, such talk is settled here, a batch at a time, with the same result as if it had been queued.
 */
function sort(place: Place, key: string, event: Happening, busyChats: Set<number>): Arrival {
  const { chatId, threadId, runtime } = place;
  if (event.type === "guest" && !welcomesGuest(place, event)) return settled(place, key);
  const message = event.type === "message" && !event.edited ? event.message : undefined;
  const verdict = message && routeIn(place, message);
  if (
    message &&
    !message.albumId &&
    !mayBeAnswer(place, message) &&
    !busyChats.has(chatId) &&
    (verdict?.action === "store" || verdict?.action === "drop")
  ) {
    const talk = verdict.action === "store" ? { message, reason: verdict.reason } : undefined;
    return { ...settled(place, key), talk };
  }
  const command = verdict?.action === "command" ? runtime.registry.commands.get(verdict.name)?.item : undefined;
  const urgent = event.type === "button" || event.type === "stop" || command?.urgent === true;
  busyChats.add(chatId);
  return {
    row: {
      ...settled(place, key).row,
      urgent: urgent ? 1 : 0,
      sender_id: verdict?.action === "answer" ? message?.sender.id : null,
      payload: encodePayload(place, event),
    },
    place,
    lane: { chatId, threadId, urgent },
  };
}

/** Being removed takes effect at once, so that the questions still queued there cost nothing. Any other event undoes it. */
async function notePresence(store: Store, arrivals: Arrival[]): Promise<void> {
  for (const { place, removed = false } of arrivals) {
    if (removed) await store.outbox.dropWaiting(place.chatId);
    if (removed !== place.record.gone) await store.chats.setGone(place.chatId, removed);
    place.record.gone = removed;
  }
}

async function storeBatch(runtime: Parts, store: Store, batch: Inbound[]): Promise<Arrival[]> {
  for (const { chat, event } of batch) {
    if (event.type === "moved") await store.chats.move((await store.chats.at(chat.address)).id, event.to);
  }
  const chats = await store.chats.resolve(batch.map(({ chat }) => chat));
  const busyLanes = await store.inbox.busyLanes([...chats.values()].map(({ id }) => id));
  const busyChats = new Set(busyLanes.map(({ chatId }) => chatId));
  const arrivals: Arrival[] = [];
  for (const { key, chat, threadId, event } of batch) {
    if (event.type === "moved") continue;
    const record = chats.get(chat.address) as ChatRecord;
    const place = new Place(runtime, record, threadId);
    if (event.type === "removed") arrivals.push({ ...settled(place, key), removed: true });
    else
      arrivals.push(sort(place, key, chat.address === record.address ? event : fromEarlierAddress(event), busyChats));
  }
  const newKeys = await store.inbox.add(arrivals.map(({ row }) => row));
  const fresh = arrivals.filter(({ row }) => newKeys.has(row.key));
  await notePresence(store, fresh);
  await store.history.add(
    fresh.flatMap(({ place, talk }) => (talk ? [entryOf(place, talk.message, talk.reason)] : [])),
  );
  return fresh;
}

/** Commits a batch of events, then wakes the lanes that have new work. An event seen before does nothing. */
export async function takeIn(runtime: Parts, batch: Inbound[], wake: (lane: string) => void): Promise<void> {
  if (!batch.length) return;
  const arrivals = await runtime.store.durably((store) => storeBatch(runtime, store, batch));
  for (const { place, lane, talk } of arrivals) {
    if (lane) wake(laneName(lane));
    if (talk) announce(place, talk.message, false);
  }
  // A move may have carried queued work over to the chat's lasting id.
  if (batch.some(({ event }) => event.type === "moved")) {
    for (const lane of await runtime.store.inbox.busyLanes())
      if (runtime.channel.serves(lane.chatId)) wake(laneName(lane));
  }
}
