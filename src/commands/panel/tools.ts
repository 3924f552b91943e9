import type { ToolEntry, ToolsAdmin } from "../../admin/tools.ts";
import type { ButtonAction } from "../../api/contract.ts";
import { panelFooter } from "../../api/footer.ts";
import type { Button, Reply } from "../../api/scope.ts";
import type { Locale } from "../../lib/text/locale.ts";
import { defineTexts, labelIn } from "../../lib/text/locale.ts";
import { asMarkdownText } from "../../lib/text/markdown-escape.ts";
import { handleOf, inRows, wantedValue } from "./page.ts";

const ACTION = "panel.tools";
/** Room for all of Skald's own, which come first, within one message. */
const TOOLS_PER_PAGE = 40;

/** Each has a page of its own. */
type Switch = "off" | "admins";

const words = defineTexts({
  en: {
    off: "What I can do here. Press a tool to switch it on or off.",
    admins: "Press a tool to change who may have me use it: 👥 everyone, or 🔒 admins only.",
    who: "🔒 Who may use them",
  },
  "zh-CN": {
    off: "我在这里能做的事。点工具名可开启或关闭。",
    admins: "点工具名可更改谁能让我使用它：👥 所有人，或 🔒 仅管理员。",
    who: "🔒 谁能使用",
  },
});

const MARKS = { off: ["✅", "🚫"], admins: ["👥", "🔒"] } as const;

function marked(entry: ToolEntry, flag: Switch): string {
  return `${MARKS[flag][entry[flag] ? 1 : 0]} ${entry.tool}`;
}

function toolList(all: ToolEntry[], flag: Switch, page: number, locale: Locale): Reply {
  const say = words[locale];
  const shown = all.slice(page * TOOLS_PER_PAGE, (page + 1) * TOOLS_PER_PAGE);
  const lines: string[] = [say[flag]];
  const rows: Button[][] = [];
  for (const group of new Set(shown.map((entry) => labelIn(entry.group, locale)))) {
    const tools = shown.filter((entry) => labelIn(entry.group, locale) === group);
    lines.push(`\n**${asMarkdownText(group)}**`);
    lines.push(...tools.map((entry) => asMarkdownText(`${marked(entry, flag)}: ${labelIn(entry.about, locale)}`)));
    const buttons = tools.map((entry) => ({
      label: marked(entry, flag),
      action: ACTION,
      argument: `${page} ${flag} ${handleOf(entry.tool)} ${!entry[flag]}`,
    }));
    rows.push(...inRows(buttons, 2));
  }
  const goTo = (label: string, to: number, other = flag): Button => ({
    label,
    action: ACTION,
    argument: `${to} ${other}`,
  });
  const hasMore = all.length > (page + 1) * TOOLS_PER_PAGE;
  rows.push([...(page > 0 ? [goTo("«", page - 1)] : []), ...(hasMore ? [goTo("»", page + 1)] : [])]);
  if (flag === "off") rows.push([goTo(say.who, page, "admins")], panelFooter(locale));
  else rows.push(panelFooter(locale, { action: ACTION, argument: String(page) }));
  return { text: lines.join("\n"), markdown: true, buttons: rows };
}

export function toolsPage(admin: ToolsAdmin): ButtonAction {
  return {
    async press(argument, { chat, speaker }) {
      const [page, named, handle, wanted] = argument.split(" ");
      const flag = named === "admins" ? named : "off";
      const pressed = handle && (await admin.list(speaker, chat.id)).find(({ tool }) => handleOf(tool) === handle);
      if (pressed && flag === named)
        await admin.setToolRule(speaker, chat.id, { tool: pressed.tool, [flag]: wantedValue(wanted, pressed[flag]) });
      return { show: toolList(await admin.list(speaker, chat.id), flag, Number(page) || 0, chat.locale) };
    },
  };
}
