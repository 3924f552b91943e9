import type { Capped } from "../api/service.ts";
import { capKey, capsOf, hasOwnKey } from "../chats/caps.ts";
import type { Conversation } from "../chats/conversation.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { ChatName } from "../gateway/ids.ts";
import type { Registry } from "../host/registry.ts";
import type { Locale } from "../lib/text/locale.ts";
import { defineTexts, inEachLocale, labelIn } from "../lib/text/locale.ts";
import type { Actor, Gate } from "./gate.ts";
import { Refusal } from "./gate.ts";
import { cappedItems, isOperators } from "./usage.ts";

const words = defineTexts({
  en: {
    ownCap: (what: string, cap: number) => `Set the daily cap on the group's own key to ${cap}: ${what}`,
    operatorCap: (what: string, cap: number | "default") =>
      `Set the daily cap on the operator's key to ${cap}: ${what}`,
  },
  "zh-CN": {
    ownCap: (what, cap) => `将自有密钥的每日上限设为 ${cap}：${what}`,
    operatorCap: (what, cap) => `将运营者密钥的每日上限设为 ${cap}：${what}`,
  },
});

/** A cap as people type it: `500000`, `500,000`, `500k`, `50万`. */
export function readCap(text: string): number | undefined {
  const [, digits, scale = ""] =
    /^(\d{1,3}(?:,\d{3}){1,3}|\d{1,12})\s*([km万]?)$/.exec(text.normalize("NFKC").trim().toLowerCase()) ?? [];
  if (!digits) return undefined;
  return Math.min(
    Number(digits.replaceAll(",", "")) * ({ k: 1e3, m: 1e6, 万: 1e4 }[scale] ?? 1),
    Number.MAX_SAFE_INTEGER,
  );
}

/** A chat's daily caps: the operator's on the operator's keys, and its admins' on its own. */
export class CapsAdmin {
  constructor(private readonly needs: { gate: Gate; gateway: Gateway; registry: Registry }) {}

  /** Those that hold now: on the group's own key where it has one, and else on the operator's. */
  async list(
    actor: Actor,
    chatId: number,
  ): Promise<{ item: Capped; ownKey: boolean; cap: number; isDefault: boolean }[]> {
    const conversation = await this.needs.gate.asAdmin(actor, chatId);
    return cappedItems(this.needs.registry, conversation.config).flatMap((item) => {
      const ownKey = hasOwnKey(conversation, item);
      const isDefault = conversation.record.settings.caps?.[capKey(item.name, ownKey)] === undefined;
      return ownKey || isOperators(item)
        ? { item, ownKey, isDefault, cap: capsOf(conversation, item, ownKey).chat }
        : [];
    });
  }

  /** A chat's caps on the operator's keys. */
  async operatorCaps(
    actor: Actor,
    chat: number | string,
  ): Promise<{ chat: ChatName; caps: { item: string; cap: number }[] }> {
    const conversation = await this.needs.gate.asOperatorOf(actor, chat);
    const items = cappedItems(this.needs.registry, conversation.config).filter(isOperators);
    return {
      chat: await this.needs.gateway.identities.nameOf(conversation.record),
      caps: items.map((item) => ({ item: item.name, cap: capsOf(conversation, item, false).chat })),
    };
  }

  /** Without a cap, the config's holds again. */
  async setOperatorCap(
    actor: Actor,
    chat: number | string,
    wanted: { item: string; cap: number | undefined },
  ): Promise<void> {
    const conversation = await this.needs.gate.asOperatorOf(actor, chat);
    await this.#setCap(actor, conversation, wanted, false, (locale, what) =>
      words[locale].operatorCap(what, wanted.cap ?? "default"),
    );
  }

  async setOwnCap(actor: Actor, chatId: number, wanted: { item: string; cap: number }): Promise<void> {
    const conversation = await this.needs.gate.asAdmin(actor, chatId);
    await this.#setCap(actor, conversation, wanted, true, (locale, what) => words[locale].ownCap(what, wanted.cap));
  }

  async #setCap(
    actor: Actor,
    conversation: Conversation,
    { item, cap }: { item: string; cap: number | undefined },
    ownKey: boolean,
    describe: (locale: Locale, what: string) => string,
  ): Promise<void> {
    const found = cappedItems(this.needs.registry, conversation.config).find(({ name }) => name === item);
    if (!found) throw new Refusal("not_found");
    if (cap !== undefined && !(Number.isSafeInteger(cap) && cap >= 0))
      throw new Refusal("invalid", "must be a whole number");
    const what = inEachLocale((locale) => describe(locale, labelIn(found.label, locale)));
    await this.needs.gate.change(actor, conversation, what, ({ chats }) =>
      chats.changeEntry(conversation.chatId, "caps", capKey(item, ownKey), cap),
    );
  }
}
