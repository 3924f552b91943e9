import type { ChatActivity, Inbound, PresenceChange } from "../api/events.ts";
import { fromEarlierAddress } from "../api/events.ts";
import type { Conversation, Conversations } from "../chats/conversation.ts";
import type { OpenQuestions } from "../chats/open-questions.ts";
import type { Replies } from "../chats/replies.ts";
import type { Received } from "../gateway/port.ts";
import type { Hooks } from "../host/hooks.ts";
import type { Registry } from "../host/registry.ts";
import type { Inbox } from "../inbox/inbox.ts";
import { LONG_KEY } from "../inbox/lane-worker.ts";
import type { Payloads } from "../inbox/payload.ts";
import type { Outbox } from "../outbox/outbox.ts";
import type { ChatRecord } from "../store/chats.ts";
import type { Interruption, NewInboxRow } from "../store/inbox.ts";
import { laneNumber } from "../store/inbox.ts";
import type { Store } from "../store/index.ts";
import { tellIfInLine } from "./in-line.ts";
import { readPick } from "./picks.ts";
import { entryOf } from "./talk.ts";
import type { Triage } from "./triage.ts";
import { triage } from "./triage.ts";

interface Arrival {
  key: string;
  conversation: Conversation;
  event: ChatActivity | PresenceChange;
  triage: Triage;
}

export interface IntakeNeeds {
  store: Store;
  conversations: Conversations;
  openQuestions: OpenQuestions;
  replies: Replies;
  payloads: Payloads;
  inbox: Inbox;
  outbox: Outbox;
  registry: Registry;
  hooks: Hooks;
}

/** Stores what the channels receive. Every event gets a row, so that a redelivery does nothing. */
export class Intake {
  constructor(private readonly needs: IntakeNeeds) {}

  /** Commits a batch of events, then wakes the lanes that have new work. */
  async accept({ events: batch, votes, saveState }: Received): Promise<void> {
    const { store, inbox, outbox } = this.needs;
    if (votes.length) await store.durably(({ polls }) => polls.record(votes));
    if (!batch.length) return saveState && store.durably(saveState);
    await outbox.menusRecorded(batch.map(({ chat }) => chat.address));
    // Ahead of the transaction, since a long history takes many steps.
    for (const { chat, event } of batch) {
      if (event.type === "moved")
        await store.chats.move((await store.chats.at(chat.address, chat.channel)).id, event.to);
    }
    await store.durably(async (inside) => {
      await saveState?.(inside);
      const fresh = await this.#store(inside, batch);
      // Only the acknowledgement waits for the disk.
      inside.afterCommit(() => this.#announce(fresh));
    });
    // A move may have carried queued work over to the chat's lasting id.
    const moved = batch.find(({ event }) => event.type === "moved");
    if (moved) await inbox.resume(moved.chat.channel);
  }

  #announce(fresh: Arrival[]): void {
    const { inbox, hooks } = this.needs;
    for (const { conversation, triage } of fresh) {
      const { channel, chatId, threadId } = conversation;
      if (triage.to === "history") hooks.onMessage(conversation, triage.message, false);
      else if (triage.to !== "nowhere") inbox.wake(channel, { chatId, threadId, kind: triage.to });
    }
  }

  /** Returns those that were new. */
  async #store(store: Store, batch: Inbound[]): Promise<Arrival[]> {
    const arrivals = await this.#sort(store, batch);
    const rowIds = await store.inbox.add(arrivals.map((arrival) => this.#rowOf(arrival)));
    const fresh: Arrival[] = [];
    for (const arrival of arrivals) {
      const rowId = rowIds.get(arrival.key);
      if (!rowId) continue;
      rowIds.delete(arrival.key);
      fresh.push(arrival);
      const { conversation, event, triage } = arrival;
      if (!("orderKey" in triage)) continue;
      if (triage.interrupts) await this.#interrupt(store, arrival, rowId, triage.interrupts);
      if (event.type === "message" && triage.orderKey?.startsWith(LONG_KEY))
        await tellIfInLine({ store, replies: this.needs.replies }, conversation, event.message, triage.orderKey);
    }
    await notePresence(store, fresh);
    await store.history.add(
      fresh.flatMap(({ conversation, triage }) =>
        triage.to === "history" ? entryOf(conversation, triage.message, triage.reason) : [],
      ),
    );
    return fresh;
  }

  async #sort(store: Store, batch: Inbound[]): Promise<Arrival[]> {
    const { conversations, openQuestions } = this.needs;
    const catalog = this.needs.registry.current;
    const chats = await store.chats.resolve(batch.map(({ chat }) => chat));
    const busyChats = await store.inbox.busyChats([...chats.values()].map(({ id }) => id));
    const arrivals: Arrival[] = [];
    for (const { key, chat, threadId, event: given } of batch) {
      if (given.type === "moved") continue;
      const conversation = conversations.of(chats.get(chat.address) as ChatRecord, threadId);
      if (given.type === "removed" || given.type === "muted") {
        arrivals.push({ key, conversation, event: given, triage: { to: "nowhere" } });
        continue;
      }
      let event = chat.address === conversation.address ? given : fromEarlierAddress(given);
      if (event.type === "message" && !event.edited && !conversation.profile.can("buttons")) {
        const press = await readPick({ store, openQuestions, catalog }, conversation, event.message);
        if (press) event = { type: "button", press };
      }
      const verdict = triage(conversation, event, catalog, busyChats.has(conversation.chatId));
      if ("orderKey" in verdict) busyChats.add(conversation.chatId);
      arrivals.push({ key, conversation, event, triage: verdict });
    }
    return arrivals;
  }

  #rowOf({ key, conversation, event, triage }: Arrival): NewInboxRow {
    const { chatId: chat_id, threadId: thread_id, address } = conversation;
    const queued = "orderKey" in triage ? triage : undefined;
    return {
      key,
      chat_id,
      thread_id,
      address,
      lane: laneNumber(queued?.to ?? "plain"),
      order_key: queued?.orderKey ?? null,
      sender_id: queued?.askerId ?? null,
      payload: queued ? this.needs.payloads.encode(conversation, event, isTypedInForm(event)) : null,
      created_at: Date.now(),
    };
  }

  /** /stop and /cancel act here, so that they wait in no lane. */
  async #interrupt(
    store: Store,
    { conversation, event }: Arrival,
    rowId: number,
    { how, senderId }: { how: Interruption; senderId: number },
  ): Promise<void> {
    const jobs = await store.inbox.interruptible(conversation, rowId, senderId);
    const own = jobs.filter(({ sender_id }) => sender_id === senderId);
    // Of several answers in progress, a member who has one means that one.
    const meansOwn = own.some(({ starts }) => starts > 0);
    const ids = (meansOwn ? own : jobs).map(({ id }) => id);
    await store.inbox.mark(ids, how);
    store.afterCommit(() => this.needs.inbox.interrupt(ids, how));
    if (how === "cancelled") return;
    // The owner has taken over, so an answer that is still being typed must not follow theirs.
    if (conversation.ownerId) await store.outbox.dropWaiting(conversation.chatId);
    const cutShort = !meansOwn && (await store.outbox.cutAnswerShort(conversation));
    if (event.type !== "message" || !(ids.length || cutShort)) return;
    await this.needs.replies.send(conversation, conversation.say.stopped, {
      replyTo: event.message.id,
      store,
    });
    await store.inbox.finish(rowId);
  }
}

function isTypedInForm(event: Arrival["event"]): boolean {
  return event.type === "button" && event.press.input !== undefined;
}

/** Being removed takes effect at once, so that the questions still queued there cost nothing. Any other event undoes it. */
async function notePresence(store: Store, arrivals: Arrival[]): Promise<void> {
  const changed = new Map<number, boolean>();
  for (const {
    conversation: { chatId, record },
    event,
  } of arrivals) {
    if (event.type === "muted") await store.chats.setMuted(chatId, event.until);
    const removed = event.type === "removed";
    if (removed) await store.outbox.dropWaiting(chatId);
    if (removed === (changed.get(chatId) ?? record.gone)) continue;
    await store.chats.setGone(chatId, removed);
    changed.set(chatId, removed);
  }
}
