import type { Explanation, MembersAdmin } from "../admin/members.ts";
import type { Command } from "../api/contract.ts";
import type { Locale } from "../lib/text/locale.ts";
import { defineTexts } from "../lib/text/locale.ts";
import type { Trace } from "../store/traces.ts";
import { inMoney } from "./usage.ts";

const words = defineTexts({
  en: {
    usage: "Reply to a message with /why, and I will say why I answered it or did not.",
    unknown: "I have no record of that message.",
    reasons: {
      private: "it was said to me in private",
      mention: "it mentions me",
      reply: "it is a reply to me",
      alias: "it calls me by an alias",
      unaddressed: "it is not addressed to me (no mention, reply or alias), so I only kept it as context",
      from_bot: "it comes from another bot",
      other_command: "it is a command that is not mine",
      muted: "its sender has muted me with /muteme",
      blocked: "its sender is blocked here",
      continuation: "it was answered together with the message before it",
      bot_muted: "I was not allowed to speak here",
      rate_limited: "its sender was over the rate limit",
    } as Record<string, string>,
    cost: (money: string) => `Cost: ${money}`,
    because: (reason: string) => `Reason: ${reason}.`,
    outcomes: {
      answered: "Answered.",
      silent: "Chose to say nothing.",
      stopped: "Stopped before the answer.",
      failed: "The turn failed.",
    },
    facts: ({ rounds, usage, ms }: Trace, tools: string) => [
      `Tools: ${tools || "none"}`,
      `Rounds: ${rounds}`,
      `Tokens: ${usage.input + usage.output} (${usage.input} in, of which ${usage.cached} cached; ${usage.output} out)`,
      `Time: ${(ms / 1000).toFixed(2)} s`,
    ],
  },
  "zh-CN": {
    usage: "用 /why 回复一条消息，我会说明为什么回答或没有回答它。",
    unknown: "我没有这条消息的记录。",
    reasons: {
      private: "这是私聊消息",
      mention: "消息提到了我",
      reply: "这是对我的回复",
      alias: "消息里叫了我的别名",
      unaddressed: "消息不是对我说的（没有提及、回复或别名），所以只记作上下文",
      from_bot: "消息来自另一个机器人",
      other_command: "这不是我的命令",
      muted: "发送者用 /muteme 让我忽略了其消息",
      blocked: "发送者已被屏蔽",
      continuation: "它和前一条消息一起回答了",
      bot_muted: "当时我被禁言",
      rate_limited: "发送者超过了频率限制",
    },
    cost: (money) => `费用：${money}`,
    because: (reason) => `原因：${reason}。`,
    outcomes: { answered: "已回答。", silent: "选择了不发言。", stopped: "回答前被停止。", failed: "本轮失败。" },
    facts: ({ rounds, usage, ms }, tools) => [
      `工具：${tools || "无"}`,
      `轮数：${rounds}`,
      `Token：${usage.input + usage.output}（输入 ${usage.input}，其中缓存 ${usage.cached}；输出 ${usage.output}）`,
      `用时：${(ms / 1000).toFixed(2)} 秒`,
    ],
  },
});

function tally(names: string[]): string {
  const counted = [...new Set(names)].map((name) => [name, names.filter((other) => other === name).length] as const);
  return counted.map(([name, count]) => (count > 1 ? `${name} ×${count}` : name)).join(", ");
}

function inWords(explanation: Explanation, locale: Locale): string {
  const say = words[locale];
  const because = (reason: string): string => say.because(say.reasons[reason] ?? reason);
  if (!explanation) return say.unknown;
  if ("reason" in explanation) return [because(explanation.reason), ...explanation.notes].join("\n");
  const { trace } = explanation;
  const { currency, usage } = trace;
  return [
    say.outcomes[trace.outcome],
    because(trace.reason),
    ...say.facts(trace, tally(trace.tools)),
    ...(currency ? [say.cost(inMoney([{ amount: usage.cost ?? 0, currency, partial: false }]))] : []),
    ...trace.notes,
  ].join("\n");
}

export function whyCommand(members: MembersAdmin): Command {
  return {
    name: "why",
    description: {
      en: "In reply to a message: why I answered it or not",
      "zh-CN": "回复某条消息：查看我为何回答或不回答",
    },
    urgent: true,
    async run({ chat, message: { replyTo } }) {
      if (!replyTo?.id) return words[chat.locale].usage;
      return inWords(
        await members.explain(chat.id, chat.threadId, { id: replyTo.id, senderId: replyTo.sender.id }),
        chat.locale,
      );
    },
  };
}
