import type { PluginParts } from "../api/contract.ts";
import type { GroupSetting } from "../api/setting.ts";
import type { Conversation } from "../chats/conversation.ts";
import { settingIn } from "../chats/settings.ts";
import type { Hooks } from "../host/hooks.ts";
import type { Registry } from "../host/registry.ts";
import { clip } from "../lib/text/clip.ts";
import type { Locale } from "../lib/text/locale.ts";
import { defineTexts, inEachLocale, labelIn } from "../lib/text/locale.ts";
import type { Change } from "../store/audit.ts";
import type { Store } from "../store/index.ts";
import type { Actor, Gate } from "./gate.ts";
import { Refusal } from "./gate.ts";

const SHOWN_CHARS = 2500;

const words = defineTexts({
  en: {
    flags: ["off", "on"],
    empty: "(none)",
    operators: "(the operator's)",
    changed: (label: string, value: string) => `Set ${label} to: ${value}`,
    reset: "Started a conversation afresh",
  },
  "zh-CN": {
    flags: ["关", "开"],
    empty: "（无）",
    operators: "（运营者的默认值）",
    changed: (label, value) => `将${label}设为：${value}`,
    reset: "重新开始了一段对话",
  },
});

/** A setting's value as admins may see it. */
export function valueInWords(setting: GroupSetting, value: unknown, locale: Locale): string {
  const choice = setting.choices?.find((candidate) => candidate.value === value);
  if (choice) return labelIn(choice.label, locale);
  if (typeof value === "boolean") return words[locale].flags[Number(value)] ?? "";
  if (setting.hidesDefault && value && value === setting.default) return words[locale].operators;
  return clip([value].flat().join(", "), SHOWN_CHARS) || words[locale].empty;
}

function checked(conversation: Conversation, setting: GroupSetting, value: unknown): unknown {
  const isOffered =
    setting.choices?.some((choice) => choice.value === value) ||
    (typeof value === "boolean" && typeof setting.default === "boolean");
  if (value === undefined || isOffered) return value;
  const parsed = setting.schema.safeParse(typeof value === "string" ? conversation.redact(value) : value);
  if (value === "" || !parsed.success) throw new Refusal("invalid", parsed.error?.issues[0]?.message ?? "must be text");
  return parsed.data;
}

export interface SettingsView {
  locale: Locale;
  settings: { setting: GroupSetting; value: unknown }[];
  pages: NonNullable<PluginParts["pages"]>;
}

/** A chat's settings, and the log of changes to them. */
export class SettingsAdmin {
  constructor(private readonly needs: { gate: Gate; store: Store; registry: Registry; hooks: Hooks }) {}

  async view(actor: Actor, chatId: number): Promise<SettingsView> {
    const { record, locale } = await this.needs.gate.asAdmin(actor, chatId);
    const catalog = this.needs.registry.current;
    return {
      locale,
      settings: [...catalog.settings.values()]
        .filter(({ item }) => record.kind === "group" || !item.groupsOnly)
        .map(({ item: setting }) => ({ setting, value: settingIn(record, setting) })),
      pages: catalog.parts("pages").flatMap(({ item }) => item),
    };
  }

  /** Takes a value, or the text that an admin typed for it. Without one, the default holds again. */
  async setSetting(actor: Actor, chatId: number, wanted: { key: string; value: unknown }): Promise<void> {
    const { gate, registry, hooks } = this.needs;
    const conversation = await gate.asAdmin(actor, chatId);
    const found = registry.current.settings.get(wanted.key);
    if (!found) throw new Refusal("not_found");
    const { owner, item: setting } = found;
    const value = checked(conversation, setting, wanted.value);
    const what = inEachLocale((locale) =>
      words[locale].changed(
        labelIn(setting.label, locale),
        clip(valueInWords(setting, value ?? setting.default, locale), 100),
      ),
    );
    await gate.change(actor, conversation, what, ({ chats }) =>
      chats.changeEntry(chatId, "values", setting.key, value),
    );
    await hooks.onSetting(await gate.asMember(chatId), owner);
  }

  async resetConversation(actor: Actor, chatId: number, threadId: number): Promise<void> {
    const { gate } = this.needs;
    const conversation = await gate.asAdmin(actor, chatId, threadId);
    await gate.change(
      actor,
      conversation,
      inEachLocale((locale) => words[locale].reset),
      ({ history }) => history.reset(conversation),
    );
  }

  /** Newest first. */
  async changeLog(actor: Actor, chatId: number, page: { offset: number; limit: number }): Promise<Change[]> {
    await this.needs.gate.asAdmin(actor, chatId);
    return this.needs.store.audit.list(chatId, page.offset, page.limit);
  }
}
