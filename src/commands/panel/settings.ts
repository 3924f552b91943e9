import type { Screen } from "../../api/contract.ts";
import { panelFooter } from "../../api/footer.ts";
import type { Button, Reply, Scope } from "../../api/scope.ts";
import type { GroupSetting } from "../../api/setting.ts";
import type { Place } from "../../chats/place.ts";
import { settingIn } from "../../chats/settings.ts";
import { texts } from "../../chats/texts.ts";
import { clip } from "../../lib/text/clip.ts";
import { defineTexts, inEachLocale, type Locale, labelIn } from "../../lib/text/locale.ts";
import { inRows, type Page } from "./page.ts";

const SHOWN_CHARS = 2500;

const words = defineTexts({
  en: {
    flags: ["off", "on"],
    empty: "(none)",
    operators: "(the operator's)",
    reply: "Reply to this message with a new value, or send /cancel.",
    refused: (problem: string) => `⚠️ Not saved: it ${problem}.`,
    reset: "Reset to default",
    saved: "Saved.",
    changed: (label: string, value: string) => `Set ${label} to: ${value}`,
  },
  "zh-CN": {
    flags: ["关", "开"],
    empty: "（无）",
    operators: "（运营者的默认值）",
    reply: "回复这条消息以输入新的值，或发送 /cancel 取消。",
    refused: (problem) => `⚠️ 输入无效，未保存（${problem}）。`,
    reset: "恢复默认",
    saved: "已保存。",
    changed: (label, value) => `将${label}设为：${value}`,
  },
});

function shown(setting: GroupSetting, value: unknown, locale: Locale): string {
  const choice = setting.choices?.find((candidate) => candidate.value === value);
  if (choice) return labelIn(choice.label, locale);
  if (typeof value === "boolean") return words[locale].flags[Number(value)] ?? "";
  if (setting.hidesDefault && value && value === setting.default) return words[locale].operators;
  return clip([value].flat().join(", "), SHOWN_CHARS) || words[locale].empty;
}

export function settingButton({ record, locale }: Place, setting: GroupSetting): Button {
  const value = settingIn(record, setting);
  const label = labelIn(setting.label, locale);
  return typeof value === "boolean"
    ? { label: `${value ? "✅" : "🚫"} ${label}`, action: "panel.flag", argument: setting.key }
    : { label, action: "panel.setting", argument: setting.key };
}

function settingScreen({ record, locale }: Place, setting: GroupSetting, problem?: string): Screen {
  const say = words[locale];
  const { key, label, hint, choices } = setting;
  const choose = (text: string, choice: number | "default"): Button => ({
    label: text,
    action: "panel.setting",
    argument: `${key} ${choice}`,
  });
  const text = [
    `${labelIn(label, locale)}: ${shown(setting, settingIn(record, setting), locale)}`,
    hint && labelIn(hint, locale),
    problem && say.refused(problem),
    !choices && say.reply,
  ];
  const options = choices?.map((choice, index) => choose(labelIn(choice.label, locale), index)) ?? [];
  const buttons = [...inRows(options, 2), [choose(say.reset, "default")], panelFooter(locale)];
  return {
    show: { text: text.filter(Boolean).join("\n\n"), buttons },
    ask: choices ? undefined : { action: "panel.setting", argument: key },
  };
}

/** Without a value, the default holds again. Returns the place as it is afterwards. */
async function change(place: Place, scope: Scope, setting: GroupSetting, value: unknown): Promise<Place> {
  await place.runtime.store.chats.changeEntry(place.chatId, "values", setting.key, value);
  const describe = (locale: Locale): string =>
    words[locale].changed(labelIn(setting.label, locale), clip(shown(setting, value ?? setting.default, locale), 100));
  await scope.audit(inEachLocale(describe));
  return place.afresh();
}

export function settingPages(home: (place: Place) => Reply): Record<string, Page> {
  const named = (place: Place, key = ""): GroupSetting | undefined => place.runtime.registry.settings.get(key)?.item;
  const stale = (place: Place): Screen => ({ toast: texts[place.locale].staleButton });
  return {
    "panel.flag": {
      async press(key, place, scope) {
        const setting = named(place, key);
        if (typeof setting?.default !== "boolean") return stale(place);
        return { show: home(await change(place, scope, setting, !settingIn(place.record, setting))) };
      },
    },
    "panel.setting": {
      async press(argument, place, scope) {
        const [key, choice] = argument.split(" ");
        const setting = named(place, key);
        if (!setting) return stale(place);
        const value = setting.choices?.[Number(choice)]?.value;
        if (choice !== "default" && value === undefined) return settingScreen(place, setting);
        return settingScreen(await change(place, scope, setting, value), setting);
      },
      async answer(text, key, place, scope) {
        const setting = named(place, key);
        if (!setting) return stale(place);
        const parsed = setting.schema.safeParse(place.redact(text));
        if (!text || !parsed.success)
          return settingScreen(place, setting, parsed.error?.issues[0]?.message ?? "must be text");
        const changed = await change(place, scope, setting, parsed.data);
        return { show: home(changed), toast: words[changed.locale].saved };
      },
    },
  };
}
