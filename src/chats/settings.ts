import * as z from "zod";
import type { WrittenPersona } from "../api/contract.ts";
import type { GroupSetting } from "../api/setting.ts";
import { setting } from "../api/setting.ts";
import type { Config } from "../config/schema.ts";
import { localeSetting } from "../config/schema.ts";
import type { Locale } from "../lib/text/locale.ts";
import type { ChatRecord } from "../store/chats.ts";

export function settingIn<Value>(
  { settings }: ChatRecord,
  { key, default: fallback }: Pick<GroupSetting<Value>, "key" | "default">,
): Value {
  return (settings.values?.[key] as Value | undefined) ?? fallback;
}

const PERSONA_CHARS = 2000;
const MAX_ALIASES = 10;
const ALIAS_CHARS = { min: 2, max: 32 };

interface CoreValues {
  persona: string;
  locale: Locale;
  timezone: string;
  aliases: string[];
  retention: number;
}

const DEFAULTS: { [Key in keyof CoreValues]: (config: Config) => CoreValues[Key] } = {
  persona: (config) => config.PERSONA ?? "",
  locale: (config) => config.LOCALE,
  timezone: (config) => config.TIMEZONE,
  aliases: (config) => config.BOT_CALL_ALIASES,
  retention: (config) => config.HISTORY_RETENTION_DAYS,
};

/** What a chat's admins chose for one of the runtime's own settings, or else the operator's default. */
export function coreSetting<Key extends keyof CoreValues>(
  record: ChatRecord,
  config: Config,
  key: Key,
): CoreValues[Key] {
  return settingIn(record, { key, default: DEFAULTS[key](config) });
}

export function writtenPersona(record: ChatRecord, config: Config): WrittenPersona {
  return { text: coreSetting(record, config, "persona"), isOwn: record.settings.values?.persona !== undefined };
}

/** The same settings, as /gadmin offers them. */
export function coreSettings(config: Config): GroupSetting[] {
  const alias = z
    .string()
    .min(ALIAS_CHARS.min, `must have at least ${ALIAS_CHARS.min} characters each`)
    .max(ALIAS_CHARS.max, `must have at most ${ALIAS_CHARS.max} characters each`);
  const settings: (Omit<GroupSetting, "default"> & { key: keyof CoreValues })[] = [
    {
      key: "persona",
      label: { en: "Persona", "zh-CN": "人设" },
      hint: { en: "Who the bot is here, and how it talks.", "zh-CN": "机器人在本群的身份和说话方式。" },
      schema: setting
        .text()
        .refine((text) => text.length <= PERSONA_CHARS, `must have at most ${PERSONA_CHARS} characters`),
      hidesDefault: true,
      isLong: true,
    },
    {
      key: "locale",
      label: { en: "Language", "zh-CN": "语言" },
      schema: localeSetting,
      choices: [
        { label: "English", value: "en" },
        { label: "简体中文", value: "zh-CN" },
      ],
    },
    {
      key: "timezone",
      label: { en: "Time zone", "zh-CN": "时区" },
      hint: { en: "An IANA name, such as Europe/Lisbon.", "zh-CN": "IANA 时区名，例如 Asia/Shanghai。" },
      schema: setting.timezone(),
    },
    {
      key: "aliases",
      label: { en: "Aliases", "zh-CN": "别名" },
      hint: { en: "Names that wake the bot, with commas between.", "zh-CN": "可以唤醒机器人的名字，用逗号分隔。" },
      schema: setting.list(alias).refine((all) => all.length <= MAX_ALIASES, `must be at most ${MAX_ALIASES}`),
    },
    {
      key: "retention",
      label: { en: "Retention (days)", "zh-CN": "保留天数" },
      hint: {
        en: "Older messages are erased for good. 0 keeps them for as long as the operator allows.",
        "zh-CN": "更早的消息会被永久删除。0 表示在运营者允许的范围内一直保留。",
      },
      warning: {
        en: "Messages older than that are erased for good within the hour.",
        "zh-CN": "早于这个天数的消息会在一小时内被永久删除。",
      },
      schema: setting.integer({ max: 36_500 }),
    },
  ];
  return settings.map((one) => ({ ...one, default: DEFAULTS[one.key](config) }));
}
