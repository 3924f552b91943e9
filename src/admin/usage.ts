import type { Capped, Service } from "../api/service.ts";
import { budgetDay, capKey, capsOf, hasOwnKey, TOKENS, tokensIn } from "../chats/caps.ts";
import type { Conversation, Conversations } from "../chats/conversation.ts";
import type { LiveConfig } from "../config/live.ts";
import type { Config } from "../config/schema.ts";
import type { Registry } from "../host/registry.ts";
import type { Locale } from "../lib/text/locale.ts";
import { defineTexts, inEachLocale, labelIn } from "../lib/text/locale.ts";
import type { ChatRecord } from "../store/chats.ts";
import type { Store } from "../store/index.ts";
import type { Tally } from "../store/usage.ts";
import { ALL } from "../store/usage.ts";
import type { Actor, Gate } from "./gate.ts";
import { Refusal } from "./gate.ts";

const DAYS_SHOWN = 14;
const BUSIEST_SHOWN = 5;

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

/** What has been used of one thing today, on one owner's key. A cap of 0 is none. */
export interface UsageLine {
  item: Capped;
  ownKey: boolean;
  used: number;
  cached: number;
  cap: number;
}

export interface UsageView {
  today: string;
  timezone: string;
  lines: UsageLine[];
  /** The actor's own tokens today. */
  yours: number;
  days: { day: string; tokens: number }[];
  /** Those for which the chat has its own key, and so can set a cap. */
  ownItems: Capped[];
}

export interface StatusView {
  groups: number;
  waiting: number;
  unsent: number;
  lines: UsageLine[];
  busiest: { chat: ChatRecord | undefined; tokens: number }[];
}

function sumOf(tallies: Tally[], wanted: Partial<Tally>, field: "amount" | "cached" = "amount"): number {
  const matches = (tally: Tally): boolean =>
    Object.entries(wanted).every(([key, value]) => tally[key as keyof Tally] === value);
  return tallies.filter(matches).reduce((sum, tally) => sum + tally[field], 0);
}

function lineOf(tallies: Tally[], day: string, item: Capped, ownKey: boolean, cap: number): UsageLine {
  const wanted = { day, item: item.name, ownKey };
  return { item, ownKey, used: sumOf(tallies, wanted), cached: sumOf(tallies, wanted, "cached"), cap };
}

/** Whether the operator has set it up. */
function isOperators(item: Capped | Service): boolean {
  return !("operator" in item) || item.operator !== undefined;
}

/** What has been used, and the daily caps on that. */
export class UsageAdmin {
  constructor(
    private readonly needs: {
      gate: Gate;
      store: Store;
      config: LiveConfig;
      conversations: Conversations;
      registry: Registry;
    },
  ) {}

  #items(config: Config): Capped[] {
    return [tokensIn({ config }), ...[...this.needs.registry.current.services.values()].map(({ item }) => item)];
  }

  async view(actor: Actor, chatId: number): Promise<UsageView> {
    return this.#view(actor, await this.needs.gate.asMember(chatId));
  }

  async viewAsOperator(actor: Actor, chat: number | string): Promise<UsageView> {
    return this.#view(actor, await this.needs.gate.asOperatorOf(actor, chat));
  }

  async #view(actor: Actor, conversation: Conversation): Promise<UsageView> {
    const { store } = this.needs;
    const { chatId, config, sponsored } = conversation;
    const today = budgetDay(config.TIMEZONE);
    const tallies = await store.usage.since(budgetDay(config.TIMEZONE, DAYS_SHOWN - 1), chatId);
    const items = this.#items(config);
    const isInUse = ({ item, ownKey }: UsageLine): boolean =>
      hasOwnKey(conversation, item) === ownKey && (ownKey || (sponsored && isOperators(item)));
    const lines = items.flatMap((item) =>
      [false, true].map((ownKey) => lineOf(tallies, today, item, ownKey, capsOf(conversation, item, ownKey).chat)),
    );
    const days = Array.from({ length: DAYS_SHOWN }, (_, index) => budgetDay(config.TIMEZONE, DAYS_SHOWN - 1 - index));
    return {
      today,
      timezone: config.TIMEZONE,
      lines: lines.filter((line) => line.used || isInUse(line)),
      yours: sumOf(await store.usage.since(today, chatId, actor.id), { item: TOKENS }),
      days: days.map((day) => ({ day, tokens: sumOf(tallies, { day, item: TOKENS }) })),
      ownItems: items.filter((item) => hasOwnKey(conversation, item)),
    };
  }

  async status(actor: Actor): Promise<StatusView> {
    const { gate, store, conversations } = this.needs;
    gate.asOperator(actor);
    const config = this.needs.config.current;
    const day = budgetDay(config.TIMEZONE);
    const all = await conversations.all();
    const tallies = await store.usage.since(day, ALL);
    return {
      groups: all.filter(({ kind, record, allowed }) => kind === "group" && !record.gone && allowed).length,
      waiting: await store.inbox.depth(),
      unsent: await store.outbox.depth(),
      lines: this.#items(config)
        .filter(isOperators)
        .map((item) => lineOf(tallies, day, item, false, item.name === TOKENS ? config.TOTAL_DAILY_TOKENS : 0)),
      busiest: (await store.usage.busiest(day, BUSIEST_SHOWN)).map(({ chatId, amount }) => ({
        chat: all.find((one) => one.chatId === chatId)?.record,
        tokens: amount,
      })),
    };
  }

  /** A chat's caps on the operator's keys. */
  async operatorCaps(
    actor: Actor,
    chat: number | string,
  ): Promise<{ chat: ChatRecord; caps: { item: string; cap: number }[] }> {
    const conversation = await this.needs.gate.asOperatorOf(actor, chat);
    const items = this.#items(conversation.config).filter(isOperators);
    return {
      chat: conversation.record,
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
    const found = this.#items(conversation.config).find(({ name }) => name === item);
    if (!found) throw new Refusal("not_found");
    if (cap !== undefined && !(Number.isSafeInteger(cap) && cap >= 0))
      throw new Refusal("invalid", "must be a whole number");
    const what = inEachLocale((locale) => describe(locale, labelIn(found.label, locale)));
    await this.needs.gate.change(actor, conversation, what, ({ chats }) =>
      chats.changeEntry(conversation.chatId, "caps", capKey(item, ownKey), cap),
    );
  }
}
