import type { Capped, Service } from "../api/service.ts";
import { isAllowed } from "../chats/access.ts";
import { budgetDay, capsOf, hasOwnKey, TOKENS, tokensIn } from "../chats/caps.ts";
import type { Conversation } from "../chats/conversation.ts";
import { currencyOf } from "../chats/prices.ts";
import type { LiveConfig } from "../config/live.ts";
import type { Config } from "../config/schema.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { ChatName } from "../gateway/ids.ts";
import type { Registry } from "../host/registry.ts";
import type { Count } from "../store/counts.ts";
import type { Store } from "../store/index.ts";
import type { Tally } from "../store/usage.ts";
import { ALL } from "../store/usage.ts";
import type { Actor, Gate } from "./gate.ts";

const DAYS_SHOWN = 14;
const BUSIEST_SHOWN = 5;
const MEMBERS_SHOWN = 20;

/** An amount of money. It is `partial` where some of the use had no known price. */
export interface Money {
  amount: number;
  currency: string;
  partial: boolean;
}

/** What has been used of one thing today, on one owner's key. A cap of 0 is none. */
export interface UsageLine {
  item: Capped;
  ownKey: boolean;
  used: number;
  cached: number;
  cap: number;
  money: Money[];
}

/** Tokens, and the money for those and for the services. */
export interface Spending {
  tokens: number;
  money: Money[];
}

export interface MemberSpending extends Spending {
  id: number;
  /** Empty for someone whom the chat has forgotten. */
  name: string;
}

export interface UsageView {
  today: string;
  timezone: string;
  lines: UsageLine[];
  /** The actor's own tokens today. */
  yours: number;
  days: (Spending & { day: string })[];
  /** Over those days. */
  total: Spending;
  /** Those for which the chat has its own key, and so can set a cap. */
  ownItems: Capped[];
}

export interface DayOfUse extends Spending {
  day: string;
  /** The part of the tokens that came from a cache. */
  cached: number;
  turns: number;
  failed: number;
}

/** Use over a number of days, today included. */
export interface UsageSeries {
  days: DayOfUse[];
  total: Spending;
  /** Most called first. */
  tools: { name: string; calls: number }[];
}

export interface StatusView {
  groups: number;
  waiting: number;
  unsent: number;
  lines: UsageLine[];
  /** Guests have no chat. */
  busiest: { chat: ChatName | undefined; tokens: number }[];
}

function sumOf(tallies: Pick<Tally, "amount" | "cached">[], field: "amount" | "cached" = "amount"): number {
  return tallies.reduce((sum, tally) => sum + tally[field], 0);
}

/** One sum for each currency. None where no price is known. */
function moneyOf(tallies: Omit<Tally, "day" | "chatId" | "cached">[], config: Config): Money[] {
  const partial = tallies.some(({ amount, priced }) => priced < amount);
  const sums = new Map<string, number>();
  for (const { ownKey, cost, priced } of tallies) {
    const currency = currencyOf(config, ownKey);
    if (priced) sums.set(currency, (sums.get(currency) ?? 0) + cost);
  }
  return [...sums].map(([currency, amount]) => ({ amount, currency, partial }));
}

function lineOf(
  all: Tally[],
  day: string,
  line: Pick<UsageLine, "item" | "ownKey" | "cap">,
  config: Config,
): UsageLine {
  const tallies = all.filter(
    (tally) => tally.day === day && tally.item === line.item.name && tally.ownKey === line.ownKey,
  );
  return { ...line, used: sumOf(tallies), cached: sumOf(tallies, "cached"), money: moneyOf(tallies, config) };
}

function spendingOf(tallies: Omit<Tally, "day" | "chatId">[], config: Config): Spending {
  return { tokens: sumOf(tallies.filter(({ item }) => item === TOKENS)), money: moneyOf(tallies, config) };
}

/** Everything that has a daily cap. */
export function cappedItems(registry: Registry, config: Config): Capped[] {
  return [tokensIn({ config }), ...[...registry.current.services.values()].map(({ item }) => item)];
}

/** Whether the operator has set it up. */
export function isOperators(item: Capped | Service): boolean {
  return !("operator" in item) || item.operator !== undefined;
}

/** What has been used. */
export class UsageAdmin {
  constructor(
    private readonly needs: {
      gate: Gate;
      gateway: Gateway;
      store: Store;
      config: LiveConfig;
      registry: Registry;
    },
  ) {}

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
    const items = cappedItems(this.needs.registry, config);
    const isInUse = ({ item, ownKey }: UsageLine): boolean =>
      hasOwnKey(conversation, item) === ownKey && (ownKey || (sponsored && isOperators(item)));
    const lines = items.flatMap((item) =>
      [false, true].map((ownKey) =>
        lineOf(tallies, today, { item, ownKey, cap: capsOf(conversation, item, ownKey).chat }, config),
      ),
    );
    const days = Array.from({ length: DAYS_SHOWN }, (_, index) => budgetDay(config.TIMEZONE, DAYS_SHOWN - 1 - index));
    return {
      today,
      timezone: config.TIMEZONE,
      lines: lines.filter((line) => line.used || isInUse(line)),
      yours: spendingOf(await store.usage.since(today, chatId, actor.id), config).tokens,
      days: days.map((day) => ({
        day,
        ...spendingOf(
          tallies.filter((tally) => tally.day === day),
          config,
        ),
      })),
      total: spendingOf(tallies, config),
      ownItems: items.filter((item) => hasOwnKey(conversation, item)),
    };
  }

  /** Of one chat for its admins, or without one, of the whole bot for an operator. */
  async series(actor: Actor, chatId: number | undefined, length: number): Promise<UsageSeries> {
    const { gate, store } = this.needs;
    if (chatId === undefined) gate.asOperator(actor);
    else await gate.asAdmin(actor, chatId);
    const config = this.needs.config.current;
    const first = budgetDay(config.TIMEZONE, length - 1);
    const [all, counts] = [
      await store.usage.since(first, chatId ?? ALL),
      await store.counts.since(first, chatId ?? ALL),
    ];
    // What groups spend on their own keys is not the operator's spending.
    const tallies = all.filter(({ ownKey }) => chatId !== undefined || !ownKey);
    const counted = (wanted: (count: Count) => boolean): number =>
      counts.filter(wanted).reduce((sum, { amount }) => sum + amount, 0);
    const days = Array.from({ length }, (_, index): DayOfUse => {
      const day = budgetDay(config.TIMEZONE, length - 1 - index);
      const own = tallies.filter((tally) => tally.day === day);
      const turns = (kind: string): number =>
        counted((count) => count.day === day && count.name.startsWith(`turn:${kind}`));
      return {
        day,
        ...spendingOf(own, config),
        cached: sumOf(own, "cached"),
        turns: turns(""),
        failed: turns("failed"),
      };
    });
    const names = [...new Set(counts.map(({ name }) => name))].filter((name) => name.startsWith("tool:"));
    const tools = names.map((name) => ({
      name: name.slice("tool:".length),
      calls: counted((count) => count.name === name),
    }));
    return { days, total: spendingOf(tallies, config), tools: tools.sort((a, b) => b.calls - a.calls) };
  }

  /** Those who used most over the last days, today included. For admins alone, since it names them. */
  async byMember(actor: Actor, chatId: number, days: number): Promise<MemberSpending[]> {
    const { gate, store } = this.needs;
    const { config } = await gate.asAdmin(actor, chatId);
    const tallies = await store.usage.byMember(budgetDay(config.TIMEZONE, days - 1), chatId, TOKENS, MEMBERS_SHOWN);
    const ids = [...new Set(tallies.map(({ userId }) => userId))];
    const members = await store.members.list(chatId, { ids, limit: MEMBERS_SHOWN });
    const own = (id: number): MemberSpending => ({
      id,
      name: members.find((member) => member.id === id)?.name ?? "",
      ...spendingOf(
        tallies.filter(({ userId }) => userId === id),
        config,
      ),
    });
    return ids.map(own).sort((a, b) => b.tokens - a.tokens);
  }

  /** What the whole bot has used of the operator's keys today. */
  async today(actor: Actor): Promise<UsageLine[]> {
    this.needs.gate.asOperator(actor);
    const config = this.needs.config.current;
    const day = budgetDay(config.TIMEZONE);
    const tallies = await this.needs.store.usage.since(day, ALL);
    return cappedItems(this.needs.registry, config)
      .filter(isOperators)
      .map((item) =>
        lineOf(
          tallies,
          day,
          { item, ownKey: false, cap: item.name === TOKENS ? config.TOTAL_DAILY_TOKENS : 0 },
          config,
        ),
      );
  }

  async status(actor: Actor): Promise<StatusView> {
    const { gate, store, gateway } = this.needs;
    gate.asOperator(actor);
    const config = this.needs.config.current;
    const busiest = await store.usage.busiest(budgetDay(config.TIMEZONE), BUSIEST_SHOWN);
    return {
      groups: (await store.chats.groups()).filter((group) => !group.gone && isAllowed(group, config)).length,
      waiting: await store.inbox.depth(),
      unsent: await store.outbox.depth(),
      lines: await this.today(actor),
      busiest: await Promise.all(
        busiest.map(async ({ chatId, amount }) => {
          const chat = await store.chats.find(chatId);
          return {
            chat: chat && chat.kind !== "guest" ? await gateway.identities.nameOf(chat) : undefined,
            tokens: amount,
          };
        }),
      ),
    };
  }
}
