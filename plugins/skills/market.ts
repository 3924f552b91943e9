// The skills market, a page of /gadmin.
import { createHash } from "node:crypto";
import {
  type Button,
  type ButtonAction,
  type Chat,
  clip,
  panelFooter,
  type Reply,
  type Scope,
  type Screen,
} from "skald-bot/plugin";
import type { Catalog, Listing } from "./catalog.ts";
import { texts } from "./texts.ts";

export const MARKET_ACTION = "skills";

const PAGE_SIZE = 6;
const MARKS = { own: "📌", subscribed: "✅", unsubscribed: "⬜" };
/** What a skill's page offers in each state. */
const STEPS = { own: "remove", subscribed: "unsubscribe", unsubscribed: "subscribe" } as const;

/** A name may be too long for a button's data, and a position may shift. */
function idOf({ name }: Listing): string {
  return createHash("sha256").update(name).digest("hex").slice(0, 16);
}

function listPage({ locale }: Chat, listings: Listing[], wanted: number): Reply {
  const pages = Math.ceil(listings.length / PAGE_SIZE);
  if (!pages) return { text: texts[locale].empty, buttons: [panelFooter(locale)] };
  const page = Math.max(0, Math.min(wanted, pages - 1));
  const shown = listings.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
  const title = ({ state, name }: Listing): string => `${MARKS[state]} ${name}`;
  const turn = (label: string, to: number): Button[] =>
    to >= 0 && to < pages ? [{ label, action: MARKET_ACTION, argument: String(to) }] : [];
  const lines = shown.map((skill) => `${title(skill)}: ${clip(skill.description, 120)}`);
  return {
    text: [texts[locale].market(page + 1, pages), ...lines].join("\n\n"),
    buttons: [
      ...shown.map((skill) => [{ label: title(skill), action: "skills.show", argument: idOf(skill) }]),
      ...(pages > 1 ? [[...turn("◀", page - 1), ...turn("▶", page + 1)]] : []),
      panelFooter(locale),
    ],
  };
}

function skillPage({ locale }: Chat, skill: Listing, page: number): Reply {
  const words = texts[locale];
  const step = STEPS[skill.state];
  const secrets = skill.secrets.length ? [`${words.needs(skill.secrets.join(", "))} ${words.warning}`] : [];
  return {
    text: [`${MARKS[skill.state]} ${skill.name}`, skill.description, ...secrets].join("\n\n"),
    buttons: [
      [{ label: words[step], action: `skills.${step}`, argument: idOf(skill) }],
      panelFooter(locale, { action: MARKET_ACTION, argument: String(page) }),
    ],
  };
}

export function marketButtons(catalog: Catalog): Record<string, ButtonAction> {
  const list = async (chat: Chat, page: number): Promise<Reply> => listPage(chat, await catalog.listings(chat), page);

  const onSkill = (act: (skill: Listing, page: number, scope: Scope) => Screen | Promise<Screen>): ButtonAction => ({
    access: "admin",
    async press(id, scope) {
      const listings = await catalog.listings(scope.chat);
      const skill = listings.find((listing) => idOf(listing) === id);
      if (!skill) return { toast: texts[scope.chat.locale].gone, show: listPage(scope.chat, listings, 0) };
      return act(skill, Math.floor(listings.indexOf(skill) / PAGE_SIZE), scope);
    },
  });

  const step = (name: (typeof STEPS)[keyof typeof STEPS]): ButtonAction =>
    onSkill(async (skill, page, scope) => {
      // A second press, or one on an old message, changes nothing.
      if (STEPS[skill.state] === name) {
        await (name === "remove"
          ? catalog.remove(scope, skill.name)
          : catalog.subscribe(scope, skill.name, name === "subscribe"));
      }
      return { show: await list(scope.chat, page) };
    });

  return {
    [MARKET_ACTION]: {
      access: "admin",
      press: async (page, { chat }) => ({ show: await list(chat, Number.parseInt(page, 10) || 0) }),
    },
    "skills.show": onSkill((skill, page, { chat }) => ({ show: skillPage(chat, skill, page) })),
    ...Object.fromEntries(Object.values(STEPS).map((name) => [`skills.${name}`, step(name)])),
  };
}
