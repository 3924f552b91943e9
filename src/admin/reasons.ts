import { defineTexts, type Locale } from "../lib/text/locale.ts";

const words = defineTexts<Record<string, string>>({
  en: {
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
  },
  "zh-CN": {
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
});

/** Why a message was answered or not. A plugin's reason is in words already. */
export function reasonInWords(reason: string, locale: Locale): string {
  return Object.hasOwn(words[locale], reason) ? (words[locale][reason] as string) : reason;
}
