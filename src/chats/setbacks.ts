import { clip, oneLine } from "../lib/text/clip.ts";
import { defineTexts } from "../lib/text/locale.ts";
import type { Setback } from "../outbox/recovery.ts";
import type { Store } from "../store/index.ts";
import type { Conversations } from "./conversation.ts";
import { MUTED_BY_REFUSAL } from "./muting.ts";
import type { Replies } from "./replies.ts";

const words = defineTexts({
  en: {
    refused: (name: string, cause: string) => `⚠️ The file ${name} could not be sent: ${cause}`,
    delayed: (name: string, cause: string) =>
      `⚠️ The file ${name} has not gone through yet, and I keep trying: ${cause}`,
  },
  "zh-CN": {
    refused: (name, cause) => `⚠️ 文件 ${name} 未能发送：${cause}`,
    delayed: (name, cause) => `⚠️ 文件 ${name} 暂时没能发出，我会继续尝试：${cause}`,
  },
});

/** Acts on a delivery that has failed, in the transaction that records that. The model reads of it in the history. */
export async function reportSetback(
  { conversations, replies }: { conversations: Conversations; replies: Replies },
  store: Store,
  { row, outcome, cause }: Setback,
): Promise<void> {
  const { chatId, threadId, delivery, turnId } = row;
  if (outcome === "muted") await store.chats.setMuted(chatId, Date.now() + MUTED_BY_REFUSAL);
  // A repeating task in a closed topic would otherwise be paid for with nobody to see it.
  if (turnId && delivery.type === "text") await store.timers.pauseAfter(chatId, turnId);
  if (delivery.type !== "file" || outcome === "muted") return;
  const conversation = conversations.of(await store.chats.get(chatId), threadId);
  const { id, name } = conversation.profile.bot;
  const text = conversation.redact(words[conversation.locale][outcome](clip(oneLine(delivery.name), 100), cause));
  await replies.send(conversation, text, { store, replyTo: delivery.replyTo });
  await store.history.add([
    { chatId, threadId, role: "user", sender: { id, name, kind: "bot" }, text, date: Date.now(), reason: "from_bot" },
  ]);
}
