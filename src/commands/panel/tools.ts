import type { ToolSwitches, ToolsAdmin } from "../../admin/tools.ts";
import type { ButtonAction } from "../../api/contract.ts";
import { panelFooter } from "../../api/footer.ts";
import type { Button, Reply } from "../../api/scope.ts";
import type { Locale } from "../../lib/text/locale.ts";
import { defineTexts } from "../../lib/text/locale.ts";
import { handleOf, pager, wantedValue } from "./page.ts";

/** Two buttons each, within Telegram's hundred. */
const TOOLS_PER_PAGE = 40;

const words = defineTexts({
  en: {
    title: "Press a tool to switch it on or off, and the button beside it to change who may use it.",
    users: { all: "👥 Everyone", admins: "🔒 Admins" },
  },
  "zh-CN": {
    title: "点工具名可开启或关闭，点旁边的按钮可更改谁能使用。",
    users: { all: "👥 所有人", admins: "🔒 管理员" },
  },
});

function toolList(tools: ToolSwitches[], page: number, locale: Locale): Reply {
  const say = words[locale];
  const rows = tools
    .slice(page * TOOLS_PER_PAGE, (page + 1) * TOOLS_PER_PAGE)
    .map(({ tool, off, admins }): Button[] => {
      const setting = (flag: string, wanted: boolean) => ({
        action: "panel.tools",
        argument: `${page} ${flag} ${handleOf(tool)} ${wanted}`,
      });
      return [
        { label: `${off ? "🚫" : "✅"} ${tool}`, ...setting("off", !off) },
        { label: say.users[admins ? "admins" : "all"], ...setting("admins", !admins) },
      ];
    });
  const more = pager("panel.tools", page, tools.length > (page + 1) * TOOLS_PER_PAGE);
  return { text: say.title, buttons: [...rows, more, panelFooter(locale)] };
}

export function toolsPage(admin: ToolsAdmin): ButtonAction {
  return {
    async press(argument, { chat, speaker }) {
      const [page, flag, handle, wanted] = argument.split(" ");
      const pressed = handle && (await admin.list(speaker, chat.id)).find(({ tool }) => handleOf(tool) === handle);
      if (pressed && (flag === "off" || flag === "admins"))
        await admin.setToolRule(speaker, chat.id, { tool: pressed.tool, [flag]: wantedValue(wanted, pressed[flag]) });
      return { show: toolList(await admin.list(speaker, chat.id), Number(page) || 0, chat.locale) };
    },
  };
}
