import { defineTexts, type Label, type Locale } from "../lib/text/locale.ts";
import type { Button } from "./scope.ts";

const words = defineTexts({ en: { back: "‹ Back", close: "Close" }, "zh-CN": { back: "‹ 返回", close: "关闭" } });

/** The `menu` of all that sets how the bot comes across. */
export const STYLE_MENU: Label = { en: "Style and habits", "zh-CN": "个性与习惯" };

/** The last row of a /gadmin page. Back leads to the first page unless `back` names another. */
export function panelFooter(
  locale: Locale,
  back: { action: string; argument?: string } | false = { action: "panel" },
): Button[] {
  const close = { label: words[locale].close, action: "panel.close" };
  return back ? [{ label: words[locale].back, ...back }, close] : [close];
}
