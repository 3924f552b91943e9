import type { Tool } from "../../api/contract.ts";
import { panelFooter } from "../../api/footer.ts";
import type { Button, Reply, Scope } from "../../api/scope.ts";
import type { Place } from "../../chats/place.ts";
import { toolsIn } from "../../host/tools.ts";
import { defineTexts, inEachLocale } from "../../lib/text/locale.ts";
import { handleOf, type Page, pager } from "./page.ts";

/** Two buttons each, within Telegram's hundred. */
const TOOLS_PER_PAGE = 40;

const words = defineTexts({
  en: {
    title: "Press a tool to switch it on or off, and the button beside it to change who may use it.",
    users: { all: "👥 Everyone", admins: "🔒 Admins" },
    off: (tool: string, off: boolean) => `Switched ${tool} ${off ? "off" : "on"}`,
    admins: (tool: string, admins: boolean) => `Gave ${tool} to ${admins ? "admins only" : "everyone"}`,
    fixed: "This tool is always for admins only.",
  },
  "zh-CN": {
    title: "点工具名可开启或关闭，点旁边的按钮可更改谁能使用。",
    users: { all: "👥 所有人", admins: "🔒 管理员" },
    off: (tool, off) => `${off ? "关闭" : "开启"}了 ${tool}`,
    admins: (tool, admins) => `将 ${tool} 设为${admins ? "仅管理员" : "所有人"}可用`,
    fixed: "这个工具始终只有管理员可用。",
  },
});

function toolList(place: Place, page: number): Reply {
  const say = words[place.locale];
  const tools = toolsIn(place).map(({ item }) => item);
  const rows = tools.slice(page * TOOLS_PER_PAGE, (page + 1) * TOOLS_PER_PAGE).map(({ name, adminsOnly }): Button[] => {
    const { off, admins = adminsOnly } = place.record.settings.tools?.[name] ?? {};
    const flip = (flag: string) => ({ action: "panel.tools", argument: `${page} ${flag} ${handleOf(name)}` });
    return [
      { label: `${off ? "🚫" : "✅"} ${name}`, ...flip("off") },
      { label: say.users[admins ? "admins" : "all"], ...flip("admins") },
    ];
  });
  const more = pager("panel.tools", page, tools.length > (page + 1) * TOOLS_PER_PAGE);
  return { text: say.title, buttons: [...rows, more, panelFooter(place.locale)] };
}

async function flip(place: Place, scope: Scope, { name }: Tool, flag: "off" | "admins"): Promise<void> {
  const { tools } = await place.runtime.store.chats.changeSettings(place.chatId, (settings) => {
    const before = settings.tools?.[name];
    return { ...settings, tools: { ...settings.tools, [name]: { ...before, [flag]: !before?.[flag] } } };
  });
  await scope.audit(inEachLocale((locale) => words[locale][flag](name, tools?.[name]?.[flag] === true)));
}

export const toolsPage: Page = {
  async press(argument, place, scope) {
    const [page, flag, handle] = argument.split(" ");
    const tool = toolsIn(place).find(({ item }) => handleOf(item.name) === handle)?.item;
    if (tool?.adminsOnly && flag === "admins") return { toast: words[place.locale].fixed };
    if (tool && (flag === "off" || flag === "admins")) await flip(place, scope, tool, flag);
    return { show: toolList(await place.afresh(), Number(page) || 0) };
  },
};
