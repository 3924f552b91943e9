import type { MembersAdmin } from "../admin/members.ts";
import type { Command, CommandScope } from "../api/contract.ts";
import { defineTexts } from "../lib/text/locale.ts";
import { onRefusal } from "./refusals.ts";

const words = defineTexts({
  en: {
    muted: "I will neither answer nor keep your messages here until you send /unmuteme.",
    unmuted: "I am listening to you again.",
    cancelled: "Cancelled.",
    nothingToCancel: "Nothing is waiting for an answer.",
    forgotten:
      "I have erased your messages in this chat, my answers to you, your memories and your tasks. /muteme stops me keeping new messages.",
    forgetting:
      "I have erased your messages in this chat and my answers to you. What was drawn from them, such as memories, is still being erased. /muteme stops me keeping new messages.",
  },
  "zh-CN": {
    muted: "在你发送 /unmuteme 之前，我不会回答或保存你在这里的消息。",
    unmuted: "我会重新留意你的消息。",
    cancelled: "已取消。",
    nothingToCancel: "现在没有等待输入的内容。",
    forgotten: "已删除你在这里的消息、我对你的回答、你的记忆和任务。发送 /muteme 可让我不再保存新消息。",
    forgetting:
      "已删除你在这里的消息和我对你的回答，由此产生的记忆等内容仍在删除中。发送 /muteme 可让我不再保存新消息。",
  },
});

export function memberCommands(members: MembersAdmin): Command[] {
  async function setMuted({ chat, speaker }: CommandScope, muted: boolean): Promise<string> {
    await members.setMuted(speaker, chat.id, muted);
    return words[chat.locale][muted ? "muted" : "unmuted"];
  }

  return [
    {
      name: "muteme",
      description: { en: "Ignore my messages", "zh-CN": "忽略我的消息" },
      run: (scope) => setMuted(scope, true),
    },
    {
      name: "unmuteme",
      description: { en: "Stop ignoring my messages", "zh-CN": "不再忽略我的消息" },
      run: (scope) => setMuted(scope, false),
    },
    {
      name: "forgetme",
      description: { en: "Erase my messages and memories here", "zh-CN": "删除我在这里的消息和记忆" },
      anywhere: true,
      run: async ({ chat, speaker }) =>
        words[chat.locale][(await members.forget(speaker, chat.id)) ? "forgotten" : "forgetting"],
    },
    {
      name: "cancel",
      description: { en: "Stop entering a setting or key", "zh-CN": "取消正在进行的输入" },
      anywhere: true,
      run: ({ chat, speaker }) =>
        members.cancelQuestion(speaker, chat.id).then(
          (wasOpen) => words[chat.locale][wasOpen ? "cancelled" : "nothingToCancel"],
          // A member's /cancel is probably meant for another bot.
          onRefusal(["not_admin"], () => undefined),
        ),
    },
  ];
}
