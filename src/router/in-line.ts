import type { Message } from "../api/events.ts";
import type { Conversation } from "../chats/conversation.ts";
import type { Replies } from "../chats/replies.ts";
import { MINUTE, SECOND } from "../lib/time.ts";
import type { Store } from "../store/index.ts";

/** One that has run for less may well be a quick one. */
const SLOW_AFTER = SECOND;
/** No quota has been checked yet, so a flood of commands must not earn a flood of notices. */
const TELL_EVERY = 10 * MINUTE;

/** Tells a member that their long command waits behind a slow use of the same. */
export async function tellIfInLine(
  { store, replies }: { store: Store; replies: Replies },
  conversation: Conversation,
  { id, sender }: Message,
  orderKey: string,
): Promise<void> {
  const { chatId, threadId } = conversation;
  const since = await store.inbox.waitingSince({ chatId, threadId, kind: "plain" }, orderKey);
  if (since === undefined || Date.now() - since < SLOW_AFTER) return;
  if (await store.limits.once(`in line:${chatId}:${sender.id}`, TELL_EVERY))
    await replies.send(conversation, conversation.say.inLine, { replyTo: id, store });
}
