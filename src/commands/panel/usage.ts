import type { UsageAdmin } from "../../admin/usage.ts";
import type { ButtonAction, Screen } from "../../api/contract.ts";
import { panelFooter } from "../../api/footer.ts";
import type { Scope } from "../../api/scope.ts";
import { defineTexts, labelIn } from "../../lib/text/locale.ts";
import { readCap, usageReport } from "../usage.ts";

const words = defineTexts({
  en: {
    cap: (what: string) => `Daily cap on your own key: ${what}`,
    reply: "Reply to this message with a whole number. 0 means no cap.",
  },
  "zh-CN": {
    cap: (what) => `自有密钥每日上限：${what}`,
    reply: "回复这条消息，输入一个整数。0 表示不限。",
  },
});

export function usagePages(usage: UsageAdmin): Record<string, ButtonAction> {
  async function overview({ chat: { id, locale }, speaker }: Scope): Promise<Screen> {
    const { yours: _, ...view } = await usage.view(speaker, id);
    const caps = view.ownItems.map(({ name, label }) => [
      { label: words[locale].cap(labelIn(label, locale)), action: "panel.cap", argument: name },
    ]);
    return { show: { text: usageReport(view, locale), markdown: true, buttons: [...caps, panelFooter(locale)] } };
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
    "panel.usage": { press: (_, scope) => overview(scope) },
    "panel.cap": {
      press: askForCap,
      async answer(text, item, scope) {
        const cap = readCap(text);
        if (cap === undefined) return { ...(await askForCap(item, scope)), toast: words[scope.chat.locale].reply };
        await usage.setOwnCap(scope.speaker, scope.chat.id, { item, cap });
        return overview(scope);
      },
    },
  };
}
