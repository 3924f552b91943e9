import type { MembersAdmin } from "../admin/members.ts";
import type { SessionsAdmin } from "../admin/sessions.ts";
import type { SettingsAdmin } from "../admin/settings.ts";
import type { MenuEntry } from "../api/channel.ts";
import type { ButtonAction, Command, CommandScope } from "../api/contract.ts";
import type { Chat, Reply } from "../api/scope.ts";
import { greeting, texts } from "../chats/texts.ts";
import { defineTexts } from "../lib/text/locale.ts";
import { consoleStart } from "./console.ts";
import { linkedChat } from "./keys/menu.ts";

const words = defineTexts({
  en: {
    seeHelp: (userId: string) => `/help lists the commands. Your id is ${userId}.`,
    headings: { anyone: "Commands", admin: "For this group's admins", operator: "For operators" },
    nothingRunning: "Nothing is running.",
    reset: "This conversation starts afresh.",
  },
  "zh-CN": {
    seeHelp: (userId) => `发送 /help 查看命令。你的 ID 是 ${userId}。`,
    headings: { anyone: "命令", admin: "群管理员命令", operator: "运营者命令" },
    nothingRunning: "现在没有正在进行的回答。",
    reset: "对话已重新开始。",
  },
});

function hello(chat: Chat): string {
  return chat.notice("hello") ?? greeting(texts[chat.locale], chat);
}

function help(menu: MenuEntry[], { chat, speaker }: CommandScope): string {
  const say = words[chat.locale];
  const audiences = ["anyone", "admin", ...(speaker.isOperator ? (["operator"] as const) : [])] as const;
  const sections = audiences.map((access) => {
    const entries = menu.filter((entry) => entry.access === access);
    return [
      say.headings[access],
      ...entries.map(({ name, description }) => `/${name} — ${description[chat.locale]}`),
    ].join("\n");
  });
  return [hello(chat), ...sections].join("\n\n");
}

export function basicCommands(
  admin: { settings: SettingsAdmin; members: MembersAdmin; sessions: SessionsAdmin },
  menu: () => MenuEntry[],
  keys: ButtonAction,
): Command[] {
  async function start(scope: CommandScope): Promise<Reply | undefined> {
    const { chat, speaker, args } = scope;
    const linked = chat.kind === "private" ? linkedChat(args) : undefined;
    if (linked) return (await keys.press(linked, scope))?.show;
    const link = consoleStart(admin.sessions, scope, args);
    if (link) return link;
    const id = await admin.members.idOf(speaker.id);
    const say = texts[chat.locale];
    const refusal =
      chat.kind === "private" ? say.privateNotAllowed(id) : say.groupNotAllowed(await admin.members.idOf(chat.address));
    return `${hello(chat)}\n${chat.allowed ? words[chat.locale].seeHelp(id) : refusal}`;
  }

  return [
    {
      name: "start",
      description: { en: "Say hello", "zh-CN": "打个招呼" },
      anywhere: true,
      passesSlowTurns: true,
      run: start,
    },
    {
      name: "help",
      description: { en: "List the commands", "zh-CN": "查看命令列表" },
      urgent: true,
      run: (scope) => help(menu(), scope),
    },
    {
      name: "stop",
      description: { en: "Stop the answer in progress", "zh-CN": "停止正在进行的回答" },
      urgent: true,
      // The intake acts on it and says so. It comes this far only if there was nothing to stop.
      run: ({ chat }) => words[chat.locale].nothingRunning,
    },
    {
      name: "reset",
      description: { en: "Start this conversation afresh", "zh-CN": "重新开始这段对话" },
      access: "admin",
      async run({ chat, speaker }) {
        await admin.settings.resetConversation(speaker, chat.id, chat.threadId);
        return chat.notice("reset") ?? words[chat.locale].reset;
      },
    },
  ];
}
