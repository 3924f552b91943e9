import { join, resolve } from "node:path";
import {
  type Character,
  type Chat,
  definePlugin,
  type Finding,
  type GroupSetting,
  type Host,
  inEachLocale,
  type Plugin,
  type PluginParts,
  SECOND,
  STYLE_MENU,
  setting,
  type WrittenPersona,
} from "skald-bot/plugin";
import { idOf, Library, OPENMIM } from "./library.ts";
import { versionIn } from "./persona.ts";

/** No file's name has a slash. */
const [NONE, UNCHOSEN] = ["/none", "/default"];
const LEFT_OVER = `customization.json was there before it had any effect. To use it, set DEFAULT_PERSONA=${OPENMIM}.`;
const REFRESH_EVERY = 10 * SECOND;

const config = {
  PERSONAS_DIR: setting
    .text()
    .optional()
    .describe("The folder of personas that groups pick from. Unset: `<DATA_DIR>/personas`."),
  DEFAULT_PERSONA: setting
    .text()
    .optional()
    .describe("The name of the one for chats that have neither picked one nor written their own."),
  CUSTOMIZATION_FILE: setting
    .text()
    .optional()
    .describe(
      "Openmim's file of that kind, which is then the default persona. Unset: `<DATA_DIR>/customization.json`.",
    ),
};

function choiceAmong(library: Library): GroupSetting<string> {
  return {
    key: "character",
    menu: STYLE_MENU,
    label: { en: "Character", "zh-CN": "角色" },
    hint: {
      en: "Who the bot is here. What you write as its persona is added to that.",
      "zh-CN": "机器人在本群扮演的角色。你写的人设会加在它后面。",
    },
    schema: setting
      .text()
      .transform(idOf)
      .refine((id) => library.personas.has(id), "must be one of those offered"),
    default: UNCHOSEN,
    get choices() {
      const personas = [...library.personas].map(([value, versions]) => ({
        label: inEachLocale((locale) => versionIn(versions, locale)?.title ?? value),
        value,
      }));
      return [
        { label: { en: "The operator's", "zh-CN": "运营者的默认角色" }, value: UNCHOSEN },
        { label: { en: "None", "zh-CN": "无" }, value: NONE },
        ...personas,
      ];
    },
  };
}

/** Whether Openmim's file lay there while an earlier release ignored it. One that comes later is meant. */
async function isLeftOver(host: Host<typeof config>, library: Library): Promise<boolean> {
  const key = "CUSTOMIZATION_FILE";
  if (host.config[key] || host.config.DEFAULT_PERSONA || !(await host.isUnconfirmed(key))) return false;
  if (library.personas.has(OPENMIM)) return true;
  await host.confirm(key);
  return false;
}

async function setup(host: Host<typeof config>): Promise<PluginParts> {
  const { config: keys, dataDir, log } = host;
  const { PERSONAS_DIR, CUSTOMIZATION_FILE, DEFAULT_PERSONA } = keys;
  const library = new Library({
    folder: resolve(PERSONAS_DIR ?? join(dataDir, "personas")),
    customization: resolve(CUSTOMIZATION_FILE ?? join(dataDir, "customization.json")),
    named: [PERSONAS_DIR, CUSTOMIZATION_FILE].flatMap((path) => (path ? resolve(path) : [])),
  });
  const choice = choiceAmong(library);
  await library.refresh();
  const waits = await isLeftOver(host, library);
  const usual = waits ? NONE : idOf(DEFAULT_PERSONA ?? OPENMIM);
  const told = new Set<string>();
  let refreshing: NodeJS.Timeout | undefined;

  function problems(): string[] {
    const isMissing = DEFAULT_PERSONA && !library.personas.has(usual);
    const missing = `DEFAULT_PERSONA names none of these: ${[...library.personas.keys()].join(", ")}`;
    return [...library.problems, ...(isMissing ? [missing] : []), ...(waits ? [LEFT_OVER] : [])];
  }

  function warnOfNewProblems(): void {
    for (const problem of problems()) if (told.size < told.add(problem).size) log.warn(problem);
  }

  function character(chat: Chat, written: WrittenPersona): Character | undefined {
    const chosen = chat.setting(choice);
    const picked = library.personas.get(chosen);
    const versions = picked ?? (chosen === NONE || written.isOwn ? undefined : library.personas.get(usual));
    const persona = versionIn(versions, chat.locale);
    // A chat's own words add to what it picked. The operator's add only to the operator's choice.
    const added = picked && !written.isOwn ? "" : written.text;
    return persona && { persona: [persona.prompt, added].filter(Boolean).join("\n\n"), notices: persona.notices };
  }

  return {
    settings: [choice],
    character,
    doctor: () =>
      problems().map(
        (detail): Finding => ({ name: "personas", status: "warn", detail, fix: "See docs/character.md." }),
      ),
    start() {
      warnOfNewProblems();
      refreshing = setInterval(() => library.refresh().then(warnOfNewProblems), REFRESH_EVERY);
    },
    stop: () => clearInterval(refreshing),
  };
}

export const personas: Plugin = definePlugin({ name: "personas", config, setup });
