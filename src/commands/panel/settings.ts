import { Refusal } from "../../admin/gate.ts";
import type { SettingsAdmin, SettingsView } from "../../admin/settings.ts";
import { valueInWords } from "../../admin/settings.ts";
import type { ButtonAction, Screen } from "../../api/contract.ts";
import { panelFooter } from "../../api/footer.ts";
import type { Button, Chat, Reply, Scope } from "../../api/scope.ts";
import type { Label, Locale } from "../../lib/text/locale.ts";
import { defineTexts, labelIn } from "../../lib/text/locale.ts";
import { onRefusal } from "../refusals.ts";
import { inRows, wantedValue } from "./page.ts";

type SettingEntry = SettingsView["settings"][number];

const words = defineTexts({
  en: {
    reply: "Reply to this message with a new value, or send /cancel.",
    refused: (problem: string) => `⚠️ Not saved: it ${problem}.`,
    reset: "Reset to default",
    saved: "Saved.",
  },
  "zh-CN": {
    reply: "回复这条消息以输入新的值，或发送 /cancel 取消。",
    refused: (problem) => `⚠️ 输入无效，未保存（${problem}）。`,
    reset: "恢复默认",
    saved: "已保存。",
  },
});

export function settingButton({ setting, value }: SettingEntry, locale: Locale): Button {
  const label = labelIn(setting.label, locale);
  return typeof value === "boolean"
    ? { label: `${value ? "✅" : "🚫"} ${label}`, action: "panel.flag", argument: `${setting.key} ${!value}` }
    : { label, action: "panel.setting", argument: setting.key };
}

function entryNamed({ settings }: SettingsView, key: string): SettingEntry {
  const entry = settings.find(({ setting }) => setting.key === key);
  if (!entry) throw new Refusal("not_found");
  return entry;
}

function settingScreen(view: SettingsView, key: string, problem?: string): Screen {
  const { locale } = view;
  const say = words[locale];
  const { setting, value } = entryNamed(view, key);
  const { label, hint, choices } = setting;
  const choose = (text: string, choice: number | "default"): Button => ({
    label: text,
    action: "panel.setting",
    argument: `${key} ${choice}`,
  });
  const text = [
    `${labelIn(label, locale)}: ${valueInWords(setting, value, locale)}`,
    hint && labelIn(hint, locale),
    problem && say.refused(problem),
    !choices && say.reply,
  ];
  const options = choices?.map((choice, index) => choose(labelIn(choice.label, locale), index)) ?? [];
  const buttons = [...inRows(options, 2), [choose(say.reset, "default")], panelFooter(locale)];
  return {
    show: { text: text.filter(Boolean).join("\n\n"), inert: true, buttons },
    ask: choices ? undefined : { action: "panel.setting", argument: key },
  };
}

export function settingPages(
  admin: SettingsAdmin,
  home: (chat: Chat, view: SettingsView, menu: Label | undefined) => Reply,
): Record<string, ButtonAction> {
  const viewIn = ({ chat, speaker }: Scope): Promise<SettingsView> => admin.view(speaker, chat.id);
  const change = async (scope: Scope, key: string, value: unknown): Promise<SettingsView> => {
    await admin.setSetting(scope.speaker, scope.chat.id, { key, value });
    return viewIn(scope);
  };
  return {
    "panel.flag": {
      async press(argument, scope) {
        const [key = "", wanted] = argument.split(" ");
        const { value, setting } = entryNamed(await viewIn(scope), key);
        if (typeof value !== "boolean") throw new Refusal("not_found");
        return { show: home(scope.chat, await change(scope, key, wantedValue(wanted, value)), setting.menu) };
      },
    },
    "panel.setting": {
      async press(argument, scope) {
        const [key = "", choice] = argument.split(" ");
        const view = await viewIn(scope);
        const value = entryNamed(view, key).setting.choices?.[Number(choice)]?.value;
        return settingScreen(choice === "default" || value !== undefined ? await change(scope, key, value) : view, key);
      },
      answer: (text, key, scope) =>
        change(scope, key, text).then(
          (view) => ({
            show: home(scope.chat, view, entryNamed(view, key).setting.menu),
            toast: words[view.locale].saved,
          }),
          onRefusal(["invalid"], async ({ message }) => settingScreen(await viewIn(scope), key, message)),
        ),
    },
  };
}
