import type { Registry } from "../host/registry.ts";
import type { Tools } from "../host/tools.ts";
import { clip, oneLine } from "../lib/text/clip.ts";
import { defineTexts, inEachLocale, type Label, labelIn } from "../lib/text/locale.ts";
import type { Actor, Gate } from "./gate.ts";
import { Refusal } from "./gate.ts";

const words = defineTexts({
  en: {
    off: (tool: string, off: boolean) => `Switched ${tool} ${off ? "off" : "on"}`,
    admins: (tool: string, admins: boolean) => `Gave ${tool} to ${admins ? "admins only" : "everyone"}`,
    fixed: "This tool is always for admins only.",
  },
  "zh-CN": {
    off: (tool, off) => `${off ? "关闭" : "开启"}了 ${tool}`,
    admins: (tool, admins) => `将 ${tool} 设为${admins ? "仅管理员" : "所有人"}可用`,
    fixed: "这个工具始终只有管理员可用。",
  },
});

export interface ToolSwitches {
  tool: string;
  off: boolean;
  admins: boolean;
}

export interface ToolEntry extends ToolSwitches {
  group: Label;
  about: Label;
  /** Its plugin keeps it for admins, whatever they choose. */
  alwaysAdmins: boolean;
}

const ABOUT_CHARS = 60;

/** Which tools a chat has on, and for whom. */
export class ToolsAdmin {
  constructor(private readonly needs: { gate: Gate; tools: Tools; registry: Registry }) {}

  /** Group by group. A tool that its plugin has no plain words for goes by the start of what the model is told. */
  async list(actor: Actor, chatId: number): Promise<ToolEntry[]> {
    const { gate, tools, registry } = this.needs;
    const conversation = await gate.asAdmin(actor, chatId);
    const guides = registry.current.parts("toolGuide");
    const entries = tools.of(conversation).map(({ owner, item: { name, description, adminsOnly = false } }) => {
      const { off = false, admins = false } = conversation.record.settings.tools?.[name] ?? {};
      const guide = guides.find((part) => part.owner === owner)?.item;
      const about = guide && Object.hasOwn(guide.tools, name) ? guide.tools[name] : undefined;
      const wording = { group: guide?.title ?? owner, about: about ?? clip(oneLine(String(description)), ABOUT_CHARS) };
      return { tool: name, off, admins: admins || adminsOnly, alwaysAdmins: adminsOnly, ...wording };
    });
    const groups = entries.map(({ group }) => labelIn(group, "en"));
    return [...new Set(groups)].flatMap((group) => entries.filter((_, index) => groups[index] === group));
  }

  /** A switch that is left out stays as it is. */
  async setToolRule(
    actor: Actor,
    chatId: number,
    { tool, ...wanted }: Partial<ToolSwitches> & { tool: string },
  ): Promise<void> {
    const { gate, tools } = this.needs;
    const conversation = await gate.asAdmin(actor, chatId);
    const found = tools.of(conversation).find(({ item }) => item.name === tool)?.item;
    if (!found) throw new Refusal("not_found");
    if (found.adminsOnly && wanted.admins === false) throw new Refusal("invalid", words[conversation.locale].fixed);
    const flags = (["off", "admins"] as const).filter((flag) => wanted[flag] !== undefined);
    const what = inEachLocale((locale) =>
      flags.map((flag) => words[locale][flag](tool, wanted[flag] === true)).join("; "),
    );
    await gate.change(actor, conversation, what, ({ chats }) =>
      chats.changeSettings(chatId, (settings) => {
        const before = settings.tools?.[tool];
        const changes = flags
          .filter((flag) => wanted[flag] !== (before?.[flag] ?? false))
          .map((flag) => [flag, wanted[flag]]);
        return changes.length
          ? { ...settings, tools: { ...settings.tools, [tool]: { ...before, ...Object.fromEntries(changes) } } }
          : settings;
      }),
    );
  }
}
