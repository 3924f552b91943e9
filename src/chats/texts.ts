import type { BotIdentity, Capability } from "../api/channel.ts";
import type { Character } from "../api/contract.ts";
import type { ChatName } from "../gateway/ids.ts";
import { clip, oneLine } from "../lib/text/clip.ts";
import { defineTexts, type Locale } from "../lib/text/locale.ts";

/** A title is a stranger's text, so it stays on one line and inside quotes. */
export function chatLabel({ title, id }: ChatName): string {
  return title ? `“${clip(oneLine(title), 60)}” (${id})` : id;
}

export const texts = defineTexts({
  en: {
    working: "Working on it…",
    stopped: "Stopped.",
    inLine: "I am still at work on an earlier one. Yours follows.",
    hello: (name: string, username?: string) =>
      `Hello, I am ${name}. ${username ? `In a group, mention @${username} or reply to me` : "Write to me"}, and I will answer.`,
    rightsUnknown: "I could not check your rights just now. Please try again in a moment.",
    diskFull: "⚠️ The database's disk is full. Nothing is lost, but the bot stands still until there is room.",
    deleteItYourself: "I cannot delete messages here. Please delete yours, since it may hold a key.",
    lateSecretKept:
      "No key entry is open. That message may hold a key, so I kept nothing of it; please delete it. To enter one: /gadmin in the group, then Keys.",
    failed: "Sorry, I could not get an answer from the model. Please try again later.",
    tooLong: "That is too much for the model to read at once. Please shorten it.",
    noModel: (keys: string) => `No model is configured yet. The operator needs to set ${keys}, or run: skald init`,
    needsOwnKey: "This group needs its own model key. An admin can set one: /gadmin, then Keys.",
    ownKeyFailed: (chat: ChatName, cause: string) =>
      `⚠️ A call with the key that you set for ${chatLabel(chat)} failed:\n${cause}\nTo change it: /gadmin in the group, then Keys.`,
    lateSecret:
      "No key entry is open, so I deleted that message in case it held a key, and kept nothing of it. To enter one: /gadmin in the group, then Keys.",
    lateValue: "That question has timed out, so nothing was saved. Press its button again.",
    outOfRounds: "I used up my tool steps before I had a full answer. Try asking for a smaller part.",
    truncated: "(The answer was cut off at the length limit.)",
    gaveUp: "Sorry, something went wrong and I had to skip a message.",
    slowDown: "You are asking too quickly. Please wait a minute, then ask again.",
    unknownCommand: "I don't know that command. See /help.",
    groupNotAllowed: (id: string) =>
      `This group is not allowed to use me yet. An operator can allow it: /whitelist add ${id}`,
    privateNotAllowed: (id: string) => `I don't chat in private with this account. Your user id is ${id}.`,
    adminsOnly: "Only this group's admins can do that.",
    operatorsOnly: "Only the bot's operators can do that.",
    sharedIdentity: "All anonymous admins share one identity. Send this under your own name.",
    openForm: "✏️ Enter it",
    staleButton: "This button no longer works.",
    notAnswered: (name: string, cause: string) => `⚠️ I could not answer ${name} for you: ${cause}`,
    alert: (chat: ChatName, cause: string) => `⚠️ A failure in ${chatLabel(chat)}:\n${cause}`,
  },
  "zh-CN": {
    working: "正在处理…",
    stopped: "已停止。",
    inLine: "我还在处理前一个，随后就轮到你的。",
    hello: (name, username) =>
      `你好，我是 ${name}。${username ? `在群里 @${username} 或回复我` : "给我发消息"}，我就会回答。`,
    rightsUnknown: "暂时无法确认你的权限，请稍后再试。",
    diskFull: "⚠️ 数据库所在的磁盘已满。消息不会丢失，但腾出空间之前机器人无法工作。",
    deleteItYourself: "我在这里不能删除消息。你的消息可能含有密钥，请自行撤回或删除。",
    lateSecretKept:
      "现在没有在输入密钥。那条消息可能含有密钥，我没有保存，请自行撤回或删除。如需输入：在群里发送 /gadmin，再点“密钥”。",
    failed: "抱歉，模型暂时没有给出回答，请稍后再试。",
    tooLong: "内容太长，模型一次读不完，请缩短后再试。",
    noModel: (keys) => `还没有配置模型。请运营者设置 ${keys}，或运行：skald init`,
    needsOwnKey: "本群需要使用自己的模型密钥。管理员可以发送 /gadmin，再点“密钥”进行设置。",
    ownKeyFailed: (chat, cause) =>
      `⚠️ 使用你为 ${chatLabel(chat)} 设置的密钥时出错：\n${cause}\n如需更换：在群里发送 /gadmin，再点“密钥”。`,
    lateSecret:
      "现在没有在输入密钥。那条消息可能含有密钥，我已删除且没有保存。如需输入：在群里发送 /gadmin，再点“密钥”。",
    lateValue: "输入已超时，没有保存。请重新点一次按钮。",
    outOfRounds: "工具调用次数已用完，还没得出完整答案。请把问题拆小一些再问。",
    truncated: "（回答达到长度上限，已被截断。）",
    gaveUp: "抱歉，出了点问题，有一条消息没能处理。",
    slowDown: "提问太快了，请等一分钟再问。",
    unknownCommand: "没有这个命令，请看 /help。",
    groupNotAllowed: (id) => `本群还未获准使用。运营者可以这样开通：/whitelist add ${id}`,
    privateNotAllowed: (id) => `此账号未开通私聊。你的用户 ID 是 ${id}。`,
    adminsOnly: "只有本群管理员可以这样做。",
    operatorsOnly: "只有机器人的运营者可以这样做。",
    sharedIdentity: "所有匿名管理员共用一个身份，请用自己的身份发送。",
    openForm: "✏️ 填写",
    staleButton: "这个按钮已失效。",
    notAnswered: (name, cause) => `⚠️ 我没能替你回复 ${name}：${cause}`,
    alert: (chat, cause) => `⚠️ ${chatLabel(chat)} 出现故障：\n${cause}`,
  },
});

export type Texts = (typeof texts)["en"];

/** The others carry facts or instructions that must arrive as they are. */
const REWORDABLE = [
  "working",
  "stopped",
  "inLine",
  "failed",
  "tooLong",
  "outOfRounds",
  "gaveUp",
  "slowDown",
  "unknownCommand",
  "adminsOnly",
] as const;

export function textsIn(locale: Locale, notices: Character["notices"]): Texts {
  if (!notices) return texts[locale];
  const reworded = Object.fromEntries(REWORDABLE.flatMap((name) => (notices[name] ? [[name, notices[name]]] : [])));
  return { ...texts[locale], ...reworded, hello: (...bot) => notices.hello ?? texts[locale].hello(...bot) };
}

/** A channel without members, such as the terminal, has no group in which to mention the bot. */
export function greeting(say: Texts, platform: { bot: BotIdentity; can(capability: Capability): boolean }): string {
  return say.hello(platform.bot.name, platform.can("members") ? platform.bot.username : undefined);
}

export const admissionTexts = defineTexts({
  en: {
    request: (chat: string, by: string) => `${by} wants to use the bot in ${chat}.`,
    wholeServer: (id: string) => `Allow and Deny hold for its whole server, ${id}.`,
    allow: "Allow",
    onlyThis: "Only this channel",
    deny: "Deny",
    allowed: (chat: string) => `✅ ${chat} is allowed.`,
    denied: (chat: string) => `🚫 ${chat} is not allowed.`,
    list: (chats: string[]) => (chats.length ? `Allowed groups:\n${chats.join("\n")}` : "No group is allowed yet."),
    waiting: (chats: string[]) => (chats.length ? `\n\nWaiting for your decision:\n${chats.join("\n")}` : ""),
    usage:
      "Use /whitelist add or /whitelist remove in a group, or follow either with a group's id, such as -1001234567890 or qq:123. In a server's channel, /whitelist add server allows all its channels.",
  },
  "zh-CN": {
    request: (chat, by) => `${by} 想在 ${chat} 使用机器人。`,
    wholeServer: (id) => `“允许”和“拒绝”对它所在的整个服务器（${id}）生效。`,
    allow: "允许",
    onlyThis: "仅此频道",
    deny: "拒绝",
    allowed: (chat) => `✅ 已允许 ${chat}。`,
    denied: (chat) => `🚫 已禁止 ${chat}。`,
    list: (chats) => (chats.length ? `已允许的群组：\n${chats.join("\n")}` : "还没有允许任何群组。"),
    waiting: (chats) => (chats.length ? `\n\n等待你决定：\n${chats.join("\n")}` : ""),
    usage:
      "在群里发送 /whitelist add 或 /whitelist remove，也可以在后面加上群组 ID，例如 -1001234567890 或 qq:123。在服务器的频道里发送 /whitelist add server，可允许它的所有频道。",
  },
});
