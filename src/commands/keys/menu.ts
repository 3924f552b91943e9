import { slotsOf } from "../../admin/slots.ts";
import type { BotIdentity } from "../../api/channel.ts";
import type { Button, Reply } from "../../api/scope.ts";
import type { Place } from "../../chats/place.ts";
import type { ChatSecret } from "../../chats/secrets.ts";
import { chatLabel } from "../../chats/texts.ts";
import { clip } from "../../lib/text/clip.ts";
import { labelIn } from "../../lib/text/locale.ts";
import { handleOf, inRows } from "../panel/page.ts";
import { words } from "./texts.ts";

const LINK_PREFIX = "keys";
/** In a shorter key, four characters would give too much away. */
const SHORTEST_SHOWN = 8;
const MAX_SLOTS = 40;

/** Keys are never typed where others can read them, so in a group the button leads to the private chat. */
export function keysButton(place: Place, bot: BotIdentity): Button {
  const label = words[place.locale].keys;
  return place.isOneToOne
    ? { label, action: "keys", argument: String(place.chatId) }
    : { label, url: `https://t.me/${bot.username}?start=${LINK_PREFIX}${place.chatId}` };
}

/** The chat that a Keys link names. Anyone can write such a link. */
export function linkedChat(payload: string): string | undefined {
  return payload.startsWith(LINK_PREFIX) ? payload.slice(LINK_PREFIX.length) : undefined;
}

export function lastFour({ apiKey }: ChatSecret): string {
  return `…${apiKey.length >= SHORTEST_SHOWN ? apiKey.slice(-4) : ""}`;
}

export async function keysMenu(group: Place, news?: string): Promise<Reply> {
  const { locale, chatId } = group;
  const say = words[locale];
  const slots = (await slotsOf(group)).slice(0, MAX_SLOTS);
  const lines = slots.map(({ name, label }) => {
    const secret = group.secrets.get(name);
    const facts = secret && [secret.baseUrl && new URL(secret.baseUrl).host, secret.model, lastFour(secret)];
    return clip(`${labelIn(label, locale)}: ${facts?.filter(Boolean).join(" · ") ?? say.unset}`, 200);
  });
  const warnings = new Set(slots.flatMap(({ warning }) => (warning ? `⚠️ ${labelIn(warning, locale)}` : [])));
  const buttons = slots.map(({ name, label }) => ({
    label: labelIn(label, locale),
    action: "keys",
    argument: `${chatId} ${handleOf(name)}`,
  }));
  return {
    text: [news, say.title(chatLabel(group.record)), lines.join("\n"), ...warnings].filter(Boolean).join("\n\n"),
    buttons: [...inRows(buttons, 3), [{ label: say.close, action: "keys", argument: `${chatId} close` }]],
  };
}
