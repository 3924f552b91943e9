import { type BlockingAdmin, memberLabel } from "../admin/blocking.ts";
import type { ButtonAction, Command, CommandScope } from "../api/contract.ts";
import { panelFooter } from "../api/footer.ts";
import type { Reply, Scope } from "../api/scope.ts";
import { defineTexts } from "../lib/text/locale.ts";
import { asMarkdownCode } from "../lib/text/markdown-escape.ts";
import { pager } from "./panel/page.ts";

export const BLOCKED_PAGE = "panel.blocked";
const PER_PAGE = 20;

const words = defineTexts({
  en: {
    how: "Reply to a member's message with /block, and I will neither answer nor keep their messages here.",
    toLift: "Press a name to unblock that member.",
    nobody: "Nobody is blocked.",
    blocked: (who: string) => `I will ignore ${who} in this chat. /unblock undoes that.`,
    unblocked: (who: string) => `I am listening to ${who} again.`,
  },
  "zh-CN": {
    how: "用 /block 回复某位成员的消息，我就不再回答或保存其在这里的消息。",
    toLift: "点名字可解除屏蔽。",
    nobody: "目前没有屏蔽任何人。",
    blocked: (who) => `我会在这里忽略 ${who}。用 /unblock 可以解除。`,
    unblocked: (who) => `已解除对 ${who} 的屏蔽。`,
  },
});

export function blocking(admin: BlockingAdmin): { commands: Command[]; page: ButtonAction } {
  async function list({ chat: { id, locale }, speaker }: Scope, wanted = 0): Promise<Reply> {
    const all = await admin.list(speaker, id);
    const page = Math.max(0, Math.min(wanted, Math.ceil(all.length / PER_PAGE) - 1));
    const rows = all
      .slice(page * PER_PAGE, (page + 1) * PER_PAGE)
      .map((member) => [{ label: memberLabel(member), action: BLOCKED_PAGE, argument: `${page} ${member.id}` }]);
    return {
      text: `${words[locale].how}\n\n${words[locale][all.length ? "toLift" : "nobody"]}`,
      buttons: [...rows, pager(BLOCKED_PAGE, page, all.length > (page + 1) * PER_PAGE), panelFooter(locale)],
    };
  }

  async function set(scope: CommandScope, blocked: boolean): Promise<Reply> {
    const { chat, speaker, message } = scope;
    const member = message.replyTo?.sender;
    if (!member) return list(scope);
    await admin.setBlocked(speaker, chat.id, member, blocked);
    return {
      text: words[chat.locale][blocked ? "blocked" : "unblocked"](asMarkdownCode(memberLabel(member))),
      markdown: true,
    };
  }

  return {
    commands: [
      {
        name: "block",
        description: { en: "Ignore the member that you reply to", "zh-CN": "屏蔽你所回复的成员" },
        access: "admin",
        // It must not wait behind the flood of questions that it is meant to end.
        urgent: true,
        run: (scope) => set(scope, true),
      },
      {
        name: "unblock",
        description: { en: "Stop ignoring a member", "zh-CN": "解除屏蔽" },
        access: "admin",
        urgent: true,
        run: (scope) => set(scope, false),
      },
    ],
    page: {
      access: "admin",
      async press(argument, scope) {
        const { chat, speaker } = scope;
        const [page, id] = argument.split(" ").map(Number);
        if (id) await admin.setBlockedById(speaker, chat.id, id, false);
        return { show: await list(scope, Math.trunc(page ?? 0) || 0) };
      },
    },
  };
}
