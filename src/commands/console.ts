import { CODE_MINUTES, type SessionsAdmin } from "../admin/sessions.ts";
import type { Command } from "../api/contract.ts";
import type { Reply, Scope } from "../api/scope.ts";
import { WEB_CHAT_ID } from "../api/web-chat.ts";
import { defineTexts } from "../lib/text/locale.ts";
import { onRefusal } from "./refusals.ts";

const LINK_PREFIX = "console";

const words = defineTexts({
  en: {
    off: "The console is off. The bot's operator can switch it on with WEB_PANEL_ENABLED.",
    alreadyIn: "You are in the console. For a link to sign in elsewhere, send /console from your own account.",
    button: "Console",
    inPrivate: "Admins get their link to the console in our private chat.",
    toSend: (command: string) => `Admins: for a link to the console, send me this in private.\n${command}`,
    inGroup: "Send /console in a group of which you are an admin.",
    notAdmin: "Only that group's admins get a link to its console.",
    link: (url: string) =>
      `This link signs you in. It works once, within ${CODE_MINUTES} minutes. Show it to nobody.\n\n${url}`,
    isLocal: "It opens only on the bot's own machine. For any other, the operator must set WEB_PANEL_PUBLIC_BASE_URL.",
  },
  "zh-CN": {
    off: "控制台未开启。运营者可以用 WEB_PANEL_ENABLED 开启。",
    alreadyIn: "你已经在控制台里了。要在别处登录，请用你自己的账号发送 /console。",
    button: "控制台",
    inPrivate: "管理员可以在私聊里获取控制台的链接。",
    toSend: (command) => `管理员请私聊发送下面的内容，以获取控制台链接。\n${command}`,
    inGroup: "请在你担任管理员的群里发送 /console。",
    notAdmin: "只有该群的管理员才能获取控制台链接。",
    link: (url) => `打开这个链接即可登录。它只能用一次，${CODE_MINUTES} 分钟内有效，请不要给别人看。\n\n${url}`,
    isLocal: "这个地址只能在机器人所在的机器上打开。要从别处访问，运营者需要设置 WEB_PANEL_PUBLIC_BASE_URL。",
  },
});

async function linkFor(sessions: SessionsAdmin, { chat, speaker }: Scope, chatId?: number): Promise<string> {
  const say = words[chat.locale];
  if (!sessions.isEnabled) return say.off;
  // All operators share that speaker, so its session would outlast the rights of whoever asked.
  if (speaker.id === WEB_CHAT_ID) return say.alreadyIn;
  return sessions.link(speaker, chatId).then(
    ({ url, isLocal }) => `${say.link(url)}${isLocal ? `\n\n${say.isLocal}` : ""}`,
    onRefusal(["not_admin", "not_operator"], ({ reason }) => (reason === "not_admin" ? say.notAdmin : say.inGroup)),
  );
}

/** The answer to a `/start` that came by a Console button, if it did. Anyone can write such a payload. */
export function consoleStart(sessions: SessionsAdmin, scope: Scope, payload: string): Promise<string> | undefined {
  const isAsked = scope.chat.kind === "private" && payload.startsWith(LINK_PREFIX);
  return isAsked ? linkFor(sessions, scope, Number(payload.slice(LINK_PREFIX.length))) : undefined;
}

export function consoleCommand(sessions: SessionsAdmin): Command {
  return {
    name: "console",
    description: { en: "Open the web console", "zh-CN": "打开网页控制台" },
    access: "admin",
    urgent: true,
    run(scope): Reply | Promise<Reply> {
      const { chat } = scope;
      const say = words[chat.locale];
      // A link is never posted where others can read it.
      if (chat.kind === "private" || !sessions.isEnabled) return linkFor(sessions, scope);
      const url = chat.privateLink(LINK_PREFIX + chat.id);
      return url
        ? { text: say.inPrivate, buttons: [[{ label: say.button, url }]] }
        : say.toSend(`/start ${LINK_PREFIX}${chat.id}`);
    },
  };
}
