import { cappedIn, hasOwnKey, usageReport } from "../../admin/report.ts";
import type { Screen } from "../../api/contract.ts";
import { panelFooter } from "../../api/footer.ts";
import type { Capped } from "../../api/service.ts";
import { capKey, readCap } from "../../chats/budget.ts";
import type { Place } from "../../chats/place.ts";
import { defineTexts, inEachLocale, labelIn } from "../../lib/text/locale.ts";
import type { Page } from "./page.ts";

const words = defineTexts({
  en: {
    cap: (what: string) => `Daily cap on your own key: ${what}`,
    reply: "Reply to this message with a whole number. 0 means no cap.",
    changed: (what: string, cap: number) => `Set the daily cap on the group's own key to ${cap}: ${what}`,
  },
  "zh-CN": {
    cap: (what) => `自有密钥每日上限：${what}`,
    reply: "回复这条消息，输入一个整数。0 表示不限。",
    changed: (what, cap) => `将自有密钥的每日上限设为 ${cap}：${what}`,
  },
});

async function usageScreen(place: Place): Promise<Screen> {
  const { locale } = place;
  const caps = cappedIn(place)
    .filter((item) => hasOwnKey(place, item))
    .map(({ name, label }) => [
      { label: words[locale].cap(labelIn(label, locale)), action: "panel.cap", argument: name },
    ]);
  return { show: { text: await usageReport(place), markdown: true, buttons: [...caps, panelFooter(locale)] } };
}

function capScreen({ locale }: Place, { name, label }: Capped): Screen {
  const text = `${words[locale].cap(labelIn(label, locale))}\n\n${words[locale].reply}`;
  return {
    show: { text, buttons: [panelFooter(locale, { action: "panel.usage" })] },
    ask: { action: "panel.cap", argument: name },
  };
}

const named = (place: Place, name: string): Capped | undefined => cappedIn(place).find((item) => item.name === name);

export const usagePages: Record<string, Page> = {
  "panel.usage": { press: (_, place) => usageScreen(place) },
  "panel.cap": {
    press(name, place) {
      const item = named(place, name);
      return item ? capScreen(place, item) : usageScreen(place);
    },
    async answer(text, name, place, scope) {
      const [item, cap] = [named(place, name), readCap(text)];
      if (!item) return usageScreen(place);
      if (cap === undefined) return { ...capScreen(place, item), toast: words[place.locale].reply };
      await place.runtime.store.chats.changeEntry(place.chatId, "caps", capKey(name, true), cap);
      await scope.audit(inEachLocale((locale) => words[locale].changed(labelIn(item.label, locale), cap)));
      return usageScreen(await place.afresh());
    },
  },
};
