import type { Member } from "../api/group.ts";
import { isAllowed, isSponsored } from "../chats/access.ts";
import { budgetDay, TOKENS } from "../chats/caps.ts";
import type { LiveConfig } from "../config/live.ts";
import type { Config } from "../config/schema.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { ChatOutline } from "../store/chats.ts";
import type { Store } from "../store/index.ts";
import type { PastTurn } from "../store/traces.ts";
import type { Actor, Gate } from "./gate.ts";
import { type Page, type Paging, paged } from "./paging.ts";

export const GROUP_STATES = ["allowed", "own_key", "waiting", "barred", "unknown", "left"] as const;
export type GroupState = (typeof GROUP_STATES)[number];
export const GROUP_ORDERS = ["tokens", "title", "newest"] as const;

export interface GroupSummary {
  id: number;
  /** The id that its platform shows today. */
  address: number;
  /** That id as settings and commands take it. */
  writtenId: string;
  title: string;
  channel: string;
  state: GroupState;
  /** Today's, on any key. */
  tokens: number;
  createdAt: number;
}

export interface GroupQuery extends Paging {
  search?: string;
  state?: GroupState;
  order: (typeof GROUP_ORDERS)[number];
}

const byName = new Intl.Collator("zh", { numeric: true }).compare;

const ORDERS: Record<GroupQuery["order"], (a: GroupSummary, b: GroupSummary) => number> = {
  tokens: (a, b) => b.tokens - a.tokens || b.createdAt - a.createdAt,
  title: (a, b) => byName(a.title, b.title),
  newest: (a, b) => b.createdAt - a.createdAt,
};

function stateOf(chat: ChatOutline, config: Config): GroupState {
  if (chat.access === "denied") return "barred";
  if (chat.gone) return "left";
  if (isAllowed(chat, config)) return isSponsored(chat, config) ? "allowed" : "own_key";
  return chat.access === "asked" ? "waiting" : "unknown";
}

function folded(text: string): string {
  return text.normalize("NFKC").toLowerCase().trim();
}

/** The groups, and what has gone on in one. */
export class GroupsAdmin {
  constructor(private readonly needs: { gate: Gate; gateway: Gateway; store: Store; config: LiveConfig }) {}

  /** All for an operator, and for an admin their own. */
  async #visibleTo(actor: Actor, only = actor.confinedTo): Promise<GroupSummary[]> {
    const { gate, store, gateway } = this.needs;
    if (only === undefined) gate.asOperator(actor);
    else await gate.asAdmin(actor, only);
    const config = this.needs.config.current;
    const tokens = await store.usage.byChat(budgetDay(config.TIMEZONE), TOKENS, only);
    const summaries: GroupSummary[] = [];
    for (const chat of await store.chats.groups(only)) {
      const { id, address, title, channel, createdAt } = chat;
      const [writtenId, state] = [await gateway.identities.written(address), stateOf(chat, config)];
      summaries.push({ id, address, writtenId, title, channel, createdAt, state, tokens: tokens.get(id) ?? 0 });
    }
    return summaries;
  }

  /** For a caller that has been let in. */
  async exists(chatId: number): Promise<boolean> {
    return Number.isSafeInteger(chatId) && (await this.needs.store.chats.groups(chatId)).length > 0;
  }

  async one(actor: Actor, chatId: number): Promise<GroupSummary | undefined> {
    return (await this.#visibleTo(actor, chatId))[0];
  }

  async list(
    actor: Actor,
    { search = "", state, order, ...paging }: GroupQuery,
  ): Promise<Page<GroupSummary> & { counts: Record<string, number> }> {
    const words = folded(search);
    const all = await this.#visibleTo(actor);
    const found = words
      ? all.filter(
          ({ title, writtenId, id }) => folded(title).includes(words) || folded(`${writtenId} ${id}`).includes(words),
        )
      : all;
    const counts = Object.fromEntries(
      GROUP_STATES.map((name) => [name, found.filter((group) => group.state === name).length]),
    );
    const wanted = found.filter((group) => !state || group.state === state).sort(ORDERS[order]);
    return { ...paged(wanted.slice(paging.offset), paging), counts };
  }

  /** Newest first, for as long as /why knows them. */
  async turns(actor: Actor, chatId: number, paging: Paging): Promise<Page<PastTurn>> {
    const conversation = await this.needs.gate.asAdmin(actor, chatId);
    const turns = await this.needs.store.traces.list(chatId, paging.offset, paging.limit + 1);
    // A key may have been said before it was saved as one.
    const safe = ({ trigger, notes, ...rest }: PastTurn): PastTurn => ({
      ...rest,
      trigger: trigger && { ...trigger, text: conversation.redact(trigger.text) },
      notes: notes.map((note) => conversation.redact(note)),
    });
    return paged(turns.map(safe), paging);
  }

  async members(actor: Actor, chatId: number, query: { named?: string }, paging: Paging): Promise<Page<Member>> {
    await this.needs.gate.asAdmin(actor, chatId);
    const members = await this.needs.store.members.list(chatId, { ...query, limit: paging.offset + paging.limit + 1 });
    return paged(members.slice(paging.offset), paging);
  }
}
