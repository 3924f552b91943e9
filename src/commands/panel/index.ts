// /gadmin. Its buttons carry all their state, so they outlive a restart, and each is for admins alone.
import type { BotIdentity } from "../../api/channel.ts";
import type { ButtonAction, PluginParts } from "../../api/contract.ts";
import { panelFooter } from "../../api/footer.ts";
import type { Button, Reply, Scope } from "../../api/scope.ts";
import type { Parts } from "../../chats/parts.ts";
import { Place } from "../../chats/place.ts";
import { localTime } from "../../lib/local-time.ts";
import { clip, oneLine } from "../../lib/text/clip.ts";
import { defineTexts, labelIn } from "../../lib/text/locale.ts";
import { keysButton } from "../keys/menu.ts";
import { inRows, type Page, pager } from "./page.ts";
import { settingButton, settingPages } from "./settings.ts";
import { toolsPage } from "./tools.ts";
import { usagePages } from "./usage.ts";

const CHANGES_PER_PAGE = 10;

const words = defineTexts({
  en: {
    title: "Settings of this chat. Only its admins can press these buttons.",
    tools: "Tools",
    usage: "Usage",
    log: "Change log",
    noChanges: "Nothing has been changed yet.",
    closed: "Settings closed.",
  },
  "zh-CN": {
    title: "本群设置。只有群管理员可以使用这些按钮。",
    tools: "工具设置",
    usage: "用量",
    log: "修改记录",
    noChanges: "还没有任何修改。",
    closed: "设置已关闭。",
  },
});

function home(place: Place, bot: BotIdentity): Reply {
  const { locale, runtime } = place;
  const say = words[locale];
  const pages = runtime.registry.parts("pages").flatMap(({ item }) => item);
  const buttons: Button[] = [
    { label: say.tools, action: "panel.tools" },
    keysButton(place, bot),
    ...[...runtime.registry.settings.values()].map(({ item }) => settingButton(place, item)),
    ...pages.map((page) => ({ ...page, label: labelIn(page.label, locale) })),
    { label: say.usage, action: "panel.usage" },
    { label: say.log, action: "panel.log" },
  ];
  return { text: say.title, buttons: [...inRows(buttons, 2), panelFooter(locale, false)] };
}

const logPage: Page = {
  async press(argument, { runtime, chatId, locale, timezone }) {
    const page = /^\d{1,6}$/.test(argument) ? Number(argument) : 0;
    const changes = await runtime.store.audit.list(chatId, page * CHANGES_PER_PAGE, CHANGES_PER_PAGE + 1);
    const lines = changes.slice(0, CHANGES_PER_PAGE).map(({ at, by, what }) => {
      const { date, time } = localTime(at, timezone);
      return `${date} ${time} · ${clip(oneLine(by.name), 30)} (${by.id})\n    ${clip(oneLine(labelIn(what, locale)), 200)}`;
    });
    const buttons = [pager("panel.log", page, changes.length > CHANGES_PER_PAGE), panelFooter(locale)];
    return { show: { text: lines.join("\n") || words[locale].noChanges, buttons } };
  },
};

export function panel(runtime: Parts, bot: BotIdentity): PluginParts {
  const placeOf = (scope: Scope): Promise<Place> => Place.behind(runtime, scope);
  const pages: Record<string, Page> = {
    panel: { press: (_, place) => ({ show: home(place, bot) }) },
    "panel.close": { press: (_, { locale }) => ({ show: words[locale].closed }) },
    "panel.tools": toolsPage,
    "panel.log": logPage,
    ...settingPages((place) => home(place, bot)),
    ...usagePages,
  };
  const forAdmins = ({ press, answer }: Page): ButtonAction => ({
    access: "admin",
    press: async (argument, scope) => press(argument, await placeOf(scope), scope),
    answer: async (text, argument, scope) => answer?.(text, argument, await placeOf(scope), scope),
  });
  return {
    settings: Object.values(runtime.settings),
    buttons: Object.fromEntries(Object.entries(pages).map(([name, page]) => [name, forAdmins(page)])),
    commands: [
      {
        name: "gadmin",
        description: { en: "This chat's settings, tools and keys", "zh-CN": "本群的设置、工具和密钥" },
        access: "admin",
        urgent: true,
        run: async (scope) => home(await placeOf(scope), bot),
      },
    ],
  };
}
