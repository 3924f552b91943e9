import { memberLabel } from "../../admin/blocking.ts";
import { type CapsAdmin, readCap } from "../../admin/caps.ts";
import type { UsageAdmin } from "../../admin/usage.ts";
import type { ButtonAction, Screen } from "../../api/contract.ts";
import { panelFooter } from "../../api/footer.ts";
import type { Scope } from "../../api/scope.ts";
import { defineTexts, labelIn } from "../../lib/text/locale.ts";
import { asMarkdownCode } from "../../lib/text/markdown-escape.ts";
import { spent, usageReport } from "../usage.ts";

const MONTH = 30;

const words = defineTexts({
  en: {
    cap: (what: string) => `Daily cap on your own key: ${what}`,
    reply: "Reply to this message with a whole number. 0 means no cap.",
    byMember: (days: number) => (days === 1 ? "Tokens by member, today" : `Tokens by member, last ${days} days`),
    nobody: "Nobody has used any.",
  },
  "zh-CN": {
    cap: (what) => `自有密钥每日上限：${what}`,
    reply: "回复这条消息，输入一个整数。0 表示不限。",
    byMember: (days) => (days === 1 ? "各成员今天的 Token" : `各成员近 ${days} 天的 Token`),
    nobody: "还没有人使用。",
  },
});

export function usagePages({ usage, caps }: { usage: UsageAdmin; caps: CapsAdmin }): Record<string, ButtonAction> {
  async function byMember({ chat: { id, locale }, speaker }: Scope, days: number): Promise<string> {
    const lines = (await usage.byMember(speaker, id, days)).map(
      (one) => `${asMarkdownCode(memberLabel(one))}: ${spent(one)}`,
    );
    return `**${words[locale].byMember(days)}**\n${lines.join("\n") || words[locale].nobody}`;
  }

  async function month(scope: Scope): Promise<Screen> {
    const buttons = [panelFooter(scope.chat.locale, { action: "panel.usage" })];
    return { show: { text: await byMember(scope, MONTH), markdown: true, buttons } };
  }

  async function overview(scope: Scope): Promise<Screen> {
    const { id, locale } = scope.chat;
    const { yours: _, ...view } = await usage.view(scope.speaker, id);
    const capButtons = view.ownItems.map(({ name, label }) => [
      { label: words[locale].cap(labelIn(label, locale)), action: "panel.cap", argument: name },
    ]);
    const longer = { label: words[locale].byMember(MONTH), action: "panel.usage", argument: "month" };
    const text = `${usageReport(view, locale)}\n\n${await byMember(scope, 1)}`;
    return { show: { text, markdown: true, buttons: [[longer], ...capButtons, panelFooter(locale)] } };
  }

  async function askForCap(name: string, scope: Scope): Promise<Screen> {
    const { id, locale } = scope.chat;
    const item = (await usage.view(scope.speaker, id)).ownItems.find((candidate) => candidate.name === name);
    if (!item) return overview(scope);
    const text = `${words[locale].cap(labelIn(item.label, locale))}\n\n${words[locale].reply}`;
    return {
      show: { text, buttons: [panelFooter(locale, { action: "panel.usage" })] },
      ask: { action: "panel.cap", argument: name },
    };
  }

  return {
    "panel.usage": { press: (argument, scope) => (argument === "month" ? month : overview)(scope) },
    "panel.cap": {
      press: askForCap,
      async answer(text, item, scope) {
        const cap = readCap(text);
        if (cap === undefined) return { ...(await askForCap(item, scope)), toast: words[scope.chat.locale].reply };
        await caps.setOwnCap(scope.speaker, scope.chat.id, { item, cap });
        return overview(scope);
      },
    },
  };
}
