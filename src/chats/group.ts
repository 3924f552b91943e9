import type { Capability } from "../api/channel.ts";
import type { ChatAction, Members, Poll, PollDraft, Polls } from "../api/group.ts";
import type { HistoryEntry } from "../api/history.ts";
import type { Gateway } from "../gateway/gateway.ts";
import { oneLine, storable } from "../lib/text/clip.ts";
import type { Outbox } from "../outbox/outbox.ts";
import type { Store } from "../store/index.ts";
import type { Origin, QueuedAction } from "../store/outbox.ts";
import type { Conversation } from "./conversation.ts";
import { forgetDeleted } from "./deletions.ts";
import { noteOfBot } from "./replies.ts";

function capabilityFor({ type }: ChatAction): Capability {
  return type === "react" || type === "delete" ? type : type === "pin" || type === "unpin" ? "pin" : "restrict";
}

function require(to: Conversation, capability: Capability): void {
  if (to.kind === "guest" || !to.profile.can(capability)) throw new Error(`This chat's platform cannot ${capability}.`);
}

/** Throws if it is past the platform's limits. */
function fitted(to: Conversation, { anonymous, multiple, ...given }: PollDraft): PollDraft {
  const clean = (text: string): string => oneLine(to.redact(storable(text))).trim();
  const [question, options] = [clean(given.question), given.options.map(clean)];
  const { questionChars, optionChars, options: most } = to.profile.pollLimits ?? {};
  const fits = (text: string, chars = Infinity): boolean => text !== "" && [...text].length <= chars;
  if (!fits(question, questionChars)) throw new Error(`A poll's question takes 1 to ${questionChars} characters.`);
  if (options.length < 2 || options.length > (most ?? Infinity)) throw new Error(`A poll takes 2 to ${most} options.`);
  if (!options.every((option) => fits(option, optionChars)))
    throw new Error(`Each option takes 1 to ${optionChars} characters.`);
  if (new Set(options).size < options.length) throw new Error("Two of the options are the same.");
  return { question, options, anonymous: Boolean(anonymous), multiple: Boolean(multiple) };
}

/** A chat's members and polls, and the bot's actions in it. Whatever changes the chat goes through the outbox. */
export class Groups {
  constructor(private readonly needs: { store: Store; outbox: Outbox; gateway: Gateway }) {}

  members({ chatId, channel, address, kind }: Conversation): Members {
    const { store, gateway } = this.needs;
    const port = kind === "group" && gateway.has(channel) ? gateway.port(channel) : undefined;
    return {
      list: (query) => store.members.list(chatId, query),
      admins: async () => port?.admins(address),
      rightsOf: async (id) => port?.rightsOf(address, id),
    };
  }

  polls(to: Conversation, origin: Origin): Polls {
    const get = async (id: number): Promise<Poll | undefined> =>
      Number.isSafeInteger(id) ? this.needs.store.polls.get(to.chatId, id) : undefined;
    return {
      get,
      send: async (draft) => (await get(await this.#sendPoll(to, draft, origin))) as Poll,
      close: async (id) => {
        const poll = await get(id);
        if (!poll || poll.closed) return poll;
        if (!poll.messageId) throw new Error("The poll is not in the chat, or not yet.");
        await this.#carryOut(to, { type: "closePoll", messageId: poll.messageId }, origin);
        return get(id);
      },
    };
  }

  async act(to: Conversation, action: ChatAction, origin: Origin): Promise<boolean> {
    require(to, capabilityFor(action));
    if (!("member" in action)) return this.#carryOut(to, action, origin);
    const { type, member, minutes } = action;
    return this.#carryOut(to, { type, member: { id: member.id, kind: member.kind }, minutes }, origin);
  }

  /** Follows a deletion: the rest of an album goes too, and the words leave the history. Returns the blanked entries. */
  async clearAway(to: Conversation, messageId: number): Promise<HistoryEntry[]> {
    const messageIds = await this.needs.store.transaction(async (store) => {
      const entry = await store.history.byMessageId(to.chatId, messageId);
      const album = entry?.albumId ? await store.history.ofAlbum(to.chatId, entry.albumId) : [];
      const items = album.flatMap((one) => one.albumItems ?? one.messageId ?? []);
      const rest = items.filter((id) => id !== messageId);
      await this.needs.outbox.post(
        to,
        rest.map((id) => ({ type: "delete", messageId: id })),
        { store },
      );
      return [messageId, ...rest];
    });
    return forgetDeleted(this.needs.store, to.chatId, messageIds);
  }

  async #carryOut(to: Conversation, action: QueuedAction, origin: Origin): Promise<boolean> {
    const { outbox } = this.needs;
    return outbox.confirm(to, await outbox.post(to, [{ type: "action", action }], origin));
  }

  async #sendPoll(to: Conversation, given: PollDraft, origin: Origin): Promise<number> {
    const { outbox } = this.needs;
    require(to, "poll");
    const draft = fitted(to, given);
    const { entryId, rowId } = await this.needs.store.transaction(async (store) => {
      const entry = await store.history.put(noteOfBot(to, `[poll] ${draft.question} (${draft.options.join(" / ")})`));
      await store.polls.add(to.chatId, entry.id, draft);
      const delivery = { type: "poll", draft, entryId: entry.id, replyTo: to.anchor } as const;
      return { entryId: entry.id, rowId: await outbox.post(to, [delivery], { ...origin, store }) };
    });
    await outbox.confirm(to, rowId);
    return entryId;
  }
}
