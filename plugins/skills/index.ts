import { join, resolve } from "node:path";
import { definePlugin, type Finding, type Host, type Plugin, type PluginParts, setting } from "skald-bot/plugin";
import type { SandboxApi } from "../sandbox/api.ts";
import type { SkillsApi } from "./api.ts";
import { Catalog } from "./catalog.ts";
import { addSkillCommand } from "./command.ts";
import { Library } from "./library.ts";
import { skillList } from "./list.ts";
import { MARKET_ACTION, marketButtons } from "./market.ts";
import { label } from "./texts.ts";
import { addSkillTool, promptLines, skillTools } from "./tools.ts";

const config = {
  LOCAL_SKILL_ROOT: setting
    .text()
    .optional()
    .describe("The folder of skills that every chat is offered. Unset: `<DATA_DIR>/skills`."),
  ADD_RESOURCE_TOOL_ENABLED: setting
    .flag()
    .default(false)
    .describe("Offers admins the `add_resource` and `add_skill` tools."),
};

async function examine(library: Library): Promise<Finding[]> {
  const { skills, broken } = await library.scan();
  const fix = "Correct its SKILL.md. Until then it is skipped.";
  return [
    { name: "skills", status: skills.length ? "ok" : "skip", detail: `${skills.length} in ${library.root}` },
    ...broken.map(
      ({ folder, cause }): Finding => ({ name: "skills", status: "warn", detail: `${folder}: ${cause}`, fix }),
    ),
  ];
}

function setup(host: Host<typeof config>): PluginParts {
  const library = new Library(resolve(host.config.LOCAL_SKILL_ROOT ?? join(host.dataDir, "skills")), host.log);
  const listeners: ((chatId: number) => void)[] = [];
  const catalog = new Catalog(library, (chatId) => {
    for (const listener of listeners) listener(chatId);
  });
  const sandbox = (): SandboxApi | undefined => host.plugin<SandboxApi>("sandbox");
  let stopped = false;

  async function variables(chatId: number): Promise<Record<string, string>> {
    // The sandbox may run on after this plugin has been switched off.
    if (stopped) return {};
    const chat = await host.chat(chatId);
    const entries = (await catalog.secretNames(chat)).map((name) => [name, chat.secret(name)]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }

  const api: SkillsApi = {
    installedIn: async (chatId) => catalog.sources(await host.chat(chatId)),
    onChange: (listener) => void listeners.push(listener),
  };

  return {
    tools: [...skillTools(catalog, sandbox), ...(host.config.ADD_RESOURCE_TOOL_ENABLED ? [addSkillTool(catalog)] : [])],
    toolGuide: {
      title: { en: "Skills", "zh-CN": "技能" },
      tools: {
        list_skills: { en: "say which skills there are", "zh-CN": "查看有哪些技能" },
        use_skill: { en: "follow a skill's instructions", "zh-CN": "按技能的说明做事" },
        add_skill: { en: "add a skill to this chat", "zh-CN": "为本群添加技能" },
      },
    },
    commands: [addSkillCommand(catalog)],
    buttons: marketButtons(catalog),
    lists: [skillList(catalog)],
    pages: [{ label: label((words) => words.title), action: MARKET_ACTION }],
    provides: api,
    instructions: async ({ chat, hasTool }) =>
      hasTool("use_skill") ? promptLines(await catalog.active(chat)) : undefined,
    secrets: async (chat) =>
      (await catalog.secretNames(chat)).map((name) => ({ name, warning: label((words) => words.warning) })),
    doctor: () => examine(library),
    async start() {
      sandbox()?.addVariables(variables);
      // So that a broken skill shows in the start-up log.
      await library.skills();
    },
    onPluginStart: (name) => (name === "sandbox" ? sandbox()?.addVariables(variables) : undefined),
    stop() {
      stopped = true;
    },
  };
}

export const skills: Plugin = definePlugin({ name: "skills", config, setup });
