import type { Sender } from "../api/events.ts";
import type { Rights } from "../chats/rights.ts";
import { clip, oneLine } from "../lib/text/clip.ts";
import { defineTexts, inEachLocale } from "../lib/text/locale.ts";
import type { Store } from "../store/index.ts";
import type { Actor, Gate } from "./gate.ts";
import { Refusal } from "./gate.ts";

/** The list is read with every message. */
const MAX_BLOCKED = 500;

const words = defineTexts({
  en: {
    blocked: (who: string) => `Blocked ${who}`,
    unblocked: (who: string) => `Unblocked ${who}`,
    isAdmin: "An admin cannot be blocked.",
    isMe: "That message is my own.",
    full: `No more than ${MAX_BLOCKED} members can be blocked.`,
  },
  "zh-CN": {
    blocked: (who) => `屏蔽了 ${who}`,
    unblocked: (who) => `解除了对 ${who} 的屏蔽`,
    isAdmin: "不能屏蔽管理员。",
    isMe: "那是我自己的消息。",
    full: `最多只能屏蔽 ${MAX_BLOCKED} 位成员。`,
  },
});

export type Named = Pick<Sender, "id" | "name">;

/** The name is anyone's to choose, so the id goes with it. */
export function memberLabel({ id, name }: Named): string {
  return name ? `${clip(oneLine(name), 30)} (${id})` : String(id);
}

/** The members whom a chat's admins have told the bot to ignore. */
export class BlockingAdmin {
  constructor(private readonly needs: { gate: Gate; store: Store; rights: Rights }) {}

  async list(actor: Actor, chatId: number): Promise<Named[]> {
    const { blocked: ids = [] } = (await this.needs.gate.asAdmin(actor, chatId)).record.settings;
    const known = await this.needs.store.members.list(chatId, { ids, limit: MAX_BLOCKED });
    return ids.map((id) => ({ id, name: known.find((member) => member.id === id)?.name ?? "" }));
  }

  /** Someone who is blocked may have been forgotten since. Anyone else must have been seen in the chat. */
  async setBlockedById(actor: Actor, chatId: number, id: number, blocked: boolean): Promise<void> {
    await this.needs.gate.asAdmin(actor, chatId);
    if (!Number.isSafeInteger(id)) throw new Refusal("not_found");
    const [known] = await this.needs.store.members.list(chatId, { ids: [id], limit: 1 });
    if (blocked && !known) throw new Refusal("not_found");
    await this.setBlocked(actor, chatId, known ?? { id, name: "", kind: "user" }, blocked);
  }

  async setBlocked(actor: Actor, chatId: number, member: Sender, blocked: boolean): Promise<void> {
    const { gate, rights } = this.needs;
    const conversation = await gate.asAdmin(actor, chatId);
    const say = words[conversation.locale];
    if (blocked) {
      if (member.id === conversation.profile.bot.id) throw new Refusal("invalid", say.isMe);
      const isAdmin = await rights.isAdmin(conversation, member);
      if (isAdmin !== false) throw isAdmin ? new Refusal("invalid", say.isAdmin) : new Refusal("rights_unknown");
    }
    const what = inEachLocale((locale) => words[locale][blocked ? "blocked" : "unblocked"](memberLabel(member)));
    await gate.change(actor, conversation, what, ({ chats }) =>
      chats.changeSettings(chatId, (settings) => {
        const { blocked: ids = [] } = settings;
        if (ids.includes(member.id) === blocked) return settings;
        if (blocked && ids.length >= MAX_BLOCKED) throw new Refusal("invalid", say.full);
        return { ...settings, blocked: blocked ? [...ids, member.id] : ids.filter((id) => id !== member.id) };
      }),
    );
  }
}
