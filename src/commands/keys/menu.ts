import type { KeysView } from "../../admin/keys.ts";
import type { ButtonAction } from "../../api/contract.ts";
import { panelFooter } from "../../api/footer.ts";
import type { Button, Chat, Reply } from "../../api/scope.ts";
import { clip } from "../../lib/text/clip.ts";
import type { Locale } from "../../lib/text/locale.ts";
import { labelIn } from "../../lib/text/locale.ts";
import { handleOf, inRows } from "../panel/page.ts";
import { keyTexts } from "./texts.ts";

const LINK_PREFIX = "keys";
const MAX_SLOTS = 40;

/** Keys are never typed where others can read them, so in a group without forms the button leads to the private chat. */
export function keysButton(chat: Chat, locale: Locale): Button {
  const label = keyTexts[locale].keys;
  if (chat.oneToOne || chat.can("forms")) return { label, action: "keys", argument: String(chat.id) };
  const url = chat.privateLink(LINK_PREFIX + chat.id);
  return url ? { label, url } : { label, action: "panel.keys" };
}

/** For a platform with no link to the private chat. */
export const keysDirections: ButtonAction = {
  press: (_, { chat }) => ({
    show: {
      text: keyTexts[chat.locale].inPrivate(`/start ${LINK_PREFIX}${chat.id}`),
      buttons: [panelFooter(chat.locale)],
    },
  }),
};

/** The chat that a Keys link names. Anyone can write such a link. */
export function linkedChat(payload: string): string | undefined {
  return payload.startsWith(LINK_PREFIX) ? payload.slice(LINK_PREFIX.length) : undefined;
}

/** The keys as a whole group may see them: only whether each is set. */
export function inPublic(view: KeysView): KeysView {
  const { isSet } = keyTexts[view.locale];
  return { ...view, slots: view.slots.map((slot) => ({ ...slot, summary: slot.summary && isSet })) };
}

export function keysMenu({ chatId, chat, locale, slots: all }: KeysView, news?: string): Reply {
  const say = keyTexts[locale];
  const slots = all.slice(0, MAX_SLOTS);
  const lines = slots.map(({ label, summary }) => clip(`${labelIn(label, locale)}: ${summary ?? say.unset}`, 200));
  const warnings = new Set(slots.flatMap(({ warning }) => (warning ? `⚠️ ${labelIn(warning, locale)}` : [])));
  const buttons = slots.map(({ name, label }) => ({
    label: labelIn(label, locale),
    action: "keys",
    argument: `${chatId} ${handleOf(name)}`,
  }));
  return {
    text: [news, say.title(chat), lines.join("\n"), ...warnings].filter(Boolean).join("\n\n"),
    buttons: [...inRows(buttons, 3), [{ label: say.close, action: "keys", argument: `${chatId} close` }]],
  };
}
