import { clip, oneLine } from "../lib/text/clip.ts";
import { defineTexts, type Locale } from "../lib/text/locale.ts";
import { REFUSAL_PATIENCE, type Setback } from "../outbox/recovery.ts";
import type { Store } from "../store/index.ts";
import type { Conversations } from "./conversation.ts";
import { MUTED_BY_REFUSAL } from "./muting.ts";
import { noteOfBot, type Replies } from "./replies.ts";

const words = defineTexts({
  en: {
    refused: (name: string, cause: string) => `⚠️ The file ${name} could not be sent: ${cause}`,
    delayed: (name: string, cause: string) =>
      `⚠️ The file ${name} has not gone through yet, and I keep trying: ${cause}`,
    notDone: (what: string, cause: string) => `⚠️ I could not ${what}: ${cause}`,
    poll: "post the poll",
    closePoll: "close the poll",
    pin: "pin the message",
    unpin: "unpin the message",
    delete: "delete the message",
    mute: "mute the member",
    unmute: "lift the mute",
    ban: "ban the member",
    unban: "lift the ban",
  },
  "zh-CN": {
    refused: (name, cause) => `⚠️ 文件 ${name} 未能发送：${cause}`,
    delayed: (name, cause) => `⚠️ 文件 ${name} 暂时没能发出，我会继续尝试：${cause}`,
    notDone: (what, cause) => `⚠️ 未能${what}：${cause}`,
    poll: "发起投票",
    closePoll: "结束投票",
    pin: "置顶消息",
    unpin: "取消置顶",
    delete: "删除消息",
    mute: "禁言该成员",
    unmute: "解除禁言",
    ban: "封禁该成员",
    unban: "解除封禁",
  },
});

function noticeOf(
  { row: { delivery, attempts, createdAt }, outcome, cause }: Setback,
  locale: Locale,
): string | undefined {
  const say = words[locale];
  if (outcome === "muted") return undefined;
  if (delivery.type === "file") return say[outcome](clip(oneLine(delivery.name), 100), cause);
  const what = delivery.type === "action" ? delivery.action.type : delivery.type === "poll" ? "poll" : undefined;
  // Whoever asked is still waiting, and tells of it in their own words.
  const isHeard = !attempts && Date.now() - createdAt < REFUSAL_PATIENCE;
  return !what || what === "react" || isHeard ? undefined : say.notDone(say[what], cause);
}

/** Acts on a delivery that has failed, in the transaction that records that. The model reads of it in the history. */
export async function reportSetback(
  { conversations, replies }: { conversations: Conversations; replies: Replies },
  store: Store,
  setback: Setback,
): Promise<void> {
  const { chatId, threadId, delivery, turnId } = setback.row;
  if (setback.outcome === "muted") await store.chats.setMuted(chatId, Date.now() + MUTED_BY_REFUSAL);
  // A repeating task in a closed topic would otherwise be paid for with nobody to see it.
  if (turnId && delivery.type === "text") await store.timers.pauseAfter(chatId, turnId);
  if (delivery.type === "poll") {
    await store.history.withdraw(delivery.entryId);
    await store.polls.erase(chatId, undefined);
  }
  const conversation = conversations.of(await store.chats.get(chatId), threadId);
  const notice = noticeOf(setback, conversation.locale);
  if (!notice) return;
  const text = conversation.redact(notice);
  await replies.send(conversation, text, { store, replyTo: "replyTo" in delivery ? delivery.replyTo : undefined });
  await store.history.add([noteOfBot(conversation, text)]);
}
