// `[words](msg:ID)` and `[name](user:ID)` in an answer. They reach only this chat's messages and members.

import type { Targets } from "../lib/text/markdown.ts";
import { MAX_PINGS } from "../lib/text/pings.ts";
import type { EntityStyle } from "../lib/text/rich-text.ts";
import type { Store } from "../store/index.ts";
import type { Conversation } from "./conversation.ts";

/** Models also write the id as the prompt shows it. */
const POINTER = /\]\(\s*<?((msg|user):(?:id=|#)?h?(-?\d{1,16}))(?!\d)/gi;
const MAX_POINTERS = 500;

export interface Pointers {
  targets: Targets;
  /** The first message pointed at that has no link, which an answer shows by replying to it. */
  unlinked?: number;
}

export async function resolvePointers(store: Store, to: Conversation, markdown: string): Promise<Pointers | undefined> {
  const written = [...markdown.matchAll(POINTER)]
    .slice(0, MAX_POINTERS)
    .map(([, address = "", kind = "", id]) => ({ address, isUser: kind.toLowerCase() === "user", id: Number(id) }))
    .filter(({ id }) => Number.isSafeInteger(id));
  if (!written.length) return undefined;
  const idsOf = (users: boolean): number[] => written.filter(({ isUser }) => isUser === users).map(({ id }) => id);
  const entries = await store.history.get(to.chatId, idsOf(false));
  const members = await store.members.list(to.chatId, { ids: idsOf(true), limit: MAX_POINTERS });

  const targets = new Map<string, EntityStyle>();
  const pinged = new Set<number>();
  let unlinked: number | undefined;
  for (const { address, isUser, id } of written) {
    if (isUser) {
      const isPerson = members.some((member) => member.id === id && member.kind === "user");
      const user = isPerson && (pinged.has(id) || pinged.size < MAX_PINGS) && (await to.profile.idOfPerson(id));
      if (!user) continue;
      pinged.add(id);
      targets.set(address, { type: "mention", user });
      continue;
    }
    const { messageId, threadId } = entries.find((entry) => entry.id === id) ?? {};
    // Imported messages, and those from before a move, are not on the platform under their numbers.
    if (!messageId || messageId < 0 || threadId === undefined) continue;
    const url = await to.profile.messageLink(
      { channel: to.channel, address: to.address, kind: to.kind, threadId },
      messageId,
    );
    if (url) targets.set(address, { type: "text_link", url });
    else if (threadId === to.threadId) unlinked ??= messageId;
  }
  return { targets, unlinked };
}
