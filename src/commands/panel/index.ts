// /gadmin. Its buttons carry all their state, so they outlive a restart, and each is for admins alone.

import { memberLabel } from "../../admin/blocking.ts";
import type { CapsAdmin } from "../../admin/caps.ts";
import type { SettingsAdmin, SettingsView } from "../../admin/settings.ts";
import type { ToolsAdmin } from "../../admin/tools.ts";
import type { UsageAdmin } from "../../admin/usage.ts";
import type { ButtonAction, Command } from "../../api/contract.ts";
import { panelFooter } from "../../api/footer.ts";
import type { Button, Chat, Reply, Scope } from "../../api/scope.ts";
import { localTime } from "../../lib/local-time.ts";
import { clip, oneLine } from "../../lib/text/clip.ts";
import { defineTexts, type Label, labelIn } from "../../lib/text/locale.ts";
import { BLOCKED_PAGE } from "../blocking.ts";
import { keysButton, keysDirections } from "../keys/menu.ts";
import { handleOf, inRows, pager } from "./page.ts";
import { settingButton, settingPages } from "./settings.ts";
import { toolsPage } from "./tools.ts";
import { usagePages } from "./usage.ts";

const CHANGES_PER_PAGE = 10;

const words = defineTexts({
  en: {
    title: "Settings of this chat. Only its admins can press these buttons.",
    tools: "Tools",
    blocked: "Blocked members",
    usage: "Usage",
    log: "Change log",
    noChanges: "Nothing has been changed yet.",
    closed: "Settings closed.",
  },
  "zh-CN": {
    title: "本群设置。只有群管理员可以使用这些按钮。",
    tools: "工具设置",
    blocked: "已屏蔽的成员",
    usage: "用量",
    log: "修改记录",
    noChanges: "还没有任何修改。",
    closed: "设置已关闭。",
  },
});

/** The same in every language, and short enough for a button. */
function handleOfMenu(menu: Label | undefined): string {
  return menu ? handleOf(labelIn(menu, "en")) : "";
}

function buttonsIn(handle: string, { locale, settings, pages }: SettingsView): Button[] {
  return [
    ...settings.filter(({ setting }) => handleOfMenu(setting.menu) === handle).map((one) => settingButton(one, locale)),
    ...pages
      .filter(({ menu }) => handleOfMenu(menu) === handle)
      .map(({ label, action, argument }) => ({ label: labelIn(label, locale), action, argument })),
  ];
}

function menusOf({ locale, settings, pages }: SettingsView): Map<string, string> {
  const menus = [...settings.map(({ setting }) => setting), ...pages].flatMap(({ menu }) => menu ?? []);
  return new Map(menus.map((menu) => [handleOfMenu(menu), labelIn(menu, locale)]));
}

/** The page of a menu, or else the first one. */
function home(chat: Chat, view: SettingsView, handle = ""): Reply {
  const { locale } = view;
  const say = words[locale];
  const menus = menusOf(view);
  const title = menus.get(handle);
  if (title) return { text: title, buttons: [...inRows(buttonsIn(handle, view), 2), panelFooter(locale)] };
  const buttons: Button[] = [
    { label: say.tools, action: "panel.tools" },
    keysButton(chat, locale),
    ...buttonsIn("", view),
    ...[...menus].map(([argument, label]) => ({ label, action: "panel", argument })),
    ...(chat.oneToOne ? [] : [{ label: say.blocked, action: BLOCKED_PAGE }]),
    { label: say.usage, action: "panel.usage" },
    { label: say.log, action: "panel.log" },
  ];
  return { text: say.title, buttons: [...inRows(buttons, 2), panelFooter(locale, false)] };
}

function logPage(settings: SettingsAdmin): ButtonAction {
  return {
    async press(argument, { chat: { id, locale, timezone }, speaker }) {
      const page = /^\d{1,6}$/.test(argument) ? Number(argument) : 0;
      const changes = await settings.changeLog(speaker, id, {
        offset: page * CHANGES_PER_PAGE,
        limit: CHANGES_PER_PAGE + 1,
      });
      const lines = changes.slice(0, CHANGES_PER_PAGE).map(({ at, by, what }) => {
        const { date, time } = localTime(at, timezone);
        return `${date} ${time} · ${memberLabel(by)}\n    ${clip(oneLine(labelIn(what, locale)), 200)}`;
      });
      const buttons = [pager("panel.log", page, changes.length > CHANGES_PER_PAGE), panelFooter(locale)];
      return { show: { text: lines.join("\n") || words[locale].noChanges, inert: true, buttons } };
    },
  };
}

export function panel(admin: { settings: SettingsAdmin; tools: ToolsAdmin; usage: UsageAdmin; caps: CapsAdmin }): {
  command: Command;
  buttons: Record<string, ButtonAction>;
} {
  const { settings, tools } = admin;
  const open = async ({ chat, speaker }: Scope, menu?: string): Promise<Reply> =>
    home(chat, await settings.view(speaker, chat.id), menu);
  const pages: Record<string, ButtonAction> = {
    panel: { press: async (menu, scope) => ({ show: await open(scope, menu) }) },
    "panel.close": { press: (_, { chat }) => ({ show: words[chat.locale].closed }) },
    "panel.keys": keysDirections,
    "panel.tools": toolsPage(tools),
    "panel.log": logPage(settings),
    ...settingPages(settings, (chat, view, menu) => home(chat, view, handleOfMenu(menu))),
    ...usagePages(admin),
  };
  return {
    command: {
      name: "gadmin",
      description: { en: "This chat's settings, tools and keys", "zh-CN": "本群的设置、工具和密钥" },
      access: "admin",
      urgent: true,
      run: (scope) => open(scope),
    },
    buttons: Object.fromEntries(Object.entries(pages).map(([name, page]) => [name, { ...page, access: "admin" }])),
  };
}
