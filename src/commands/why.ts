import type { Explanation, MembersAdmin } from "../admin/members.ts";
import { reasonInWords } from "../admin/reasons.ts";
import type { Command } from "../api/contract.ts";
import type { Locale } from "../lib/text/locale.ts";
import { defineTexts } from "../lib/text/locale.ts";
import type { Trace } from "../store/traces.ts";
import { inMoney } from "./usage.ts";

const words = defineTexts({
  en: {
    usage: "Reply to a message with /why, and I will say why I answered it or did not.",
    unknown: "I have no record of that message.",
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
  const because = (reason: string): string => say.because(reasonInWords(reason, locale));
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
