// /stickers, and the same page in /gadmin and the console.
import { createHash } from "node:crypto";
import {
  type ButtonAction,
  type Command,
  type ConsoleList,
  inEachLocale,
  type PluginParts,
  pageOfItems,
  panelFooter,
  Refused,
  type Reply,
  type Scope,
  STYLE_MENU,
} from "skald-bot/plugin";
import type { Packs } from "./packs.ts";
import { words } from "./texts.ts";

const PAGE = "stickers.page";
const TITLE = inEachLocale((locale) => words[locale].title);

/** A name may be longer than a button's data. */
const markOf = (name: string): string => createHash("sha256").update(name).digest("hex").slice(0, 16);

async function page(packs: Packs, { chat }: Scope, news?: string): Promise<Reply> {
  const say = words[chat.locale];
  if (!chat.can("sticker")) return { text: say.unsupported, buttons: [panelFooter(chat.locale)] };
  const own = await packs.ownNow(chat);
  const { operators } = packs;
  const lines = [
    news,
    own.length ? say.own(own) : say.none,
    operators.length && say.operators(operators),
    say.howToAdd,
  ];
  const removals = own.map((name) => [{ label: say.remove(name), action: PAGE, argument: markOf(name) }]);
  return { text: lines.filter(Boolean).join("\n\n"), inert: true, buttons: [...removals, panelFooter(chat.locale)] };
}

function tryToAdd(packs: Packs, scope: Scope, typed: string): Promise<string> {
  return packs
    .add(scope, typed, scope.chat.locale)
    .catch((error: unknown) => (error instanceof Refused ? error.message : Promise.reject(error)));
}

function command(packs: Packs): Command {
  return {
    name: "stickers",
    description: inEachLocale((locale) => words[locale].command),
    access: "admin",
    passesSlowTurns: true,
    async run(scope) {
      const { chat, args, message } = scope;
      const say = words[chat.locale];
      if (!chat.can("sticker")) return say.unsupported;
      const sticker = message.replyTo?.attachments.find(({ isSticker }) => isSticker);
      const wanted = args.trim() || sticker?.stickerPack;
      if (wanted) return { text: await tryToAdd(packs, scope, wanted), inert: true };
      if (sticker) return say.notAdded(say.noPack);
      return { text: say.usage, buttons: [[{ label: say.title, action: PAGE }]] };
    },
  };
}

function button(packs: Packs): ButtonAction {
  const ask = { action: PAGE };
  return {
    access: "admin",
    async press(mark, scope) {
      if (mark) await packs.remove(scope, (name) => markOf(name) === mark);
      return { show: await page(packs, scope), ask: scope.chat.can("sticker") ? ask : undefined };
    },
    answer: async (typed, _, scope) => ({ show: await page(packs, scope, await tryToAdd(packs, scope, typed)), ask }),
  };
}

function list(packs: Packs): ConsoleList {
  return {
    name: "stickers",
    page: { name: "stickers", title: TITLE },
    title: TITLE,
    offered: (chat) => chat.can("sticker"),
    empty: inEachLocale((locale) => words[locale].none),
    async read(query, { chat, locale }) {
      const own = (await packs.ownNow(chat)).map((name) => ({ id: name, text: name }));
      const tags = [words[locale].operatorsTag];
      const given = packs.operators.map((name, index) => ({ id: `operator-${index}`, text: name, tags, fixed: true }));
      return pageOfItems([...own, ...given], query);
    },
    remove: (id, scope) => packs.remove(scope, (name) => name === id),
    add: {
      label: inEachLocale((locale) => words[locale].nameOrLink),
      run: (typed, scope) => packs.add(scope, typed, scope.locale),
    },
  };
}

export function controls(packs: Packs): Pick<PluginParts, "commands" | "buttons" | "pages" | "lists"> {
  return {
    commands: [command(packs)],
    buttons: { [PAGE]: button(packs) },
    pages: [{ label: TITLE, menu: STYLE_MENU, action: PAGE }],
    lists: [list(packs)],
  };
}
