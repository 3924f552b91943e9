import type { BotIdentity, MenuEntry } from "../api/channel.ts";
import type { Command, CommandScope } from "../api/contract.ts";
import type { Reply } from "../api/scope.ts";
import type { Parts } from "../chats/parts.ts";
import { Place } from "../chats/place.ts";
import { texts } from "../chats/texts.ts";
import type { Registry } from "../host/registry.ts";
import { defineTexts, labelIn } from "../lib/text/locale.ts";
import type { Turns } from "../turn/turns.ts";
import { keysAction } from "./keys/index.ts";
import { linkedChat } from "./keys/menu.ts";
import { whyCommand } from "./why.ts";

const words = defineTexts({
  en: {
    hello: (bot: BotIdentity) =>
      `Hello, I am ${bot.name}. In a group, mention @${bot.username} or reply to me, and I will answer.`,
    seeHelp: (userId: number) => `/help lists the commands. Your id is ${userId}.`,
    headings: { anyone: "Commands", admin: "For this group's admins", operator: "For operators" },
    stopped: "Stopped.",
    nothingRunning: "Nothing is running.",
    reset: "This conversation starts afresh.",
    muted: "I will neither answer nor keep your messages here until you send /unmuteme.",
    unmuted: "I am listening to you again.",
  },
  "zh-CN": {
    hello: (bot) => `你好，我是 ${bot.name}。在群里 @${bot.username} 或回复我，我就会回答。`,
    seeHelp: (userId) => `发送 /help 查看命令。你的 ID 是 ${userId}。`,
    headings: { anyone: "命令", admin: "群管理员命令", operator: "运营者命令" },
    stopped: "已停止。",
    nothingRunning: "现在没有正在进行的回答。",
    reset: "对话已重新开始。",
    muted: "在你发送 /unmuteme 之前，我不会回答或保存你在这里的消息。",
    unmuted: "我会重新留意你的消息。",
  },
});

export function menuOf(registry: Registry): MenuEntry[] {
  return [...registry.commands.values()].map(({ item: { name, access = "anyone", description } }) => ({
    name,
    access,
    description: { en: labelIn(description, "en"), "zh-CN": labelIn(description, "zh-CN") },
  }));
}

function help(registry: Registry, bot: BotIdentity, { chat, speaker }: CommandScope): string {
  const say = words[chat.locale];
  const audiences = ["anyone", "admin", ...(speaker.isOperator ? (["operator"] as const) : [])] as const;
  const sections = audiences.map((access) => {
    const entries = menuOf(registry).filter((entry) => entry.access === access);
    return [
      say.headings[access],
      ...entries.map(({ name, description }) => `/${name} — ${description[chat.locale]}`),
    ].join("\n");
  });
  return [say.hello(bot), ...sections].join("\n\n");
}

export function basicCommands(runtime: Parts, bot: BotIdentity, turns: Turns): Command[] {
  const { store, registry } = runtime;
  const conversationOf = ({ chat }: CommandScope) => ({ chatId: chat.id, threadId: chat.threadId });

  async function start(scope: CommandScope): Promise<Reply | undefined> {
    const { chat, speaker, args } = scope;
    const linked = chat.kind === "private" ? linkedChat(args) : undefined;
    if (linked) return (await keysAction(runtime).press(linked, scope))?.show;
    const { allowed } = await Place.behind(runtime, scope);
    const refusal = texts[chat.locale][chat.kind === "private" ? "privateNotAllowed" : "groupNotAllowed"](chat.address);
    return `${words[chat.locale].hello(bot)}\n${allowed ? words[chat.locale].seeHelp(speaker.id) : refusal}`;
  }

  async function setMuted({ chat, speaker }: CommandScope, muted: boolean): Promise<string> {
    if (speaker.kind === "anonymous_admin") return texts[chat.locale].sharedIdentity;
    await store.chats.changeSettings(chat.id, (settings) => {
      const others = (settings.muted ?? []).filter((id) => id !== speaker.id);
      return { ...settings, muted: muted ? [...others, speaker.id] : others };
    });
    return words[chat.locale][muted ? "muted" : "unmuted"];
  }

  return [
    { name: "start", description: { en: "Say hello", "zh-CN": "打个招呼" }, anywhere: true, run: start },
    {
      name: "help",
      description: { en: "List the commands", "zh-CN": "查看命令列表" },
      run: (scope) => help(registry, bot, scope),
    },
    {
      name: "stop",
      description: { en: "Stop the answer in progress", "zh-CN": "停止正在进行的回答" },
      urgent: true,
      run: async (scope) =>
        words[scope.chat.locale][
          (await turns.stop(conversationOf(scope), scope.speaker.id)) ? "stopped" : "nothingRunning"
        ],
    },
    whyCommand(runtime),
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
      name: "reset",
      description: { en: "Start this conversation afresh", "zh-CN": "重新开始这段对话" },
      access: "admin",
      async run(scope) {
        await store.history.reset(conversationOf(scope));
        return words[scope.chat.locale].reset;
      },
    },
  ];
}
