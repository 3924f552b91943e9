import { randomInt } from "node:crypto";
import {
  type Chat,
  defineGesture,
  definePlugin,
  inEachLocale,
  type Plugin,
  setting,
  type Tool,
  z,
} from "skald-bot/plugin";
import { controls } from "./controls.ts";
import { bare, Packs } from "./packs.ts";
import { words } from "./texts.ts";

const config = {
  STICKER_SETS: setting
    .list(setting.text())
    .default([])
    .describe("Sticker packs for all chats, by name or link. They turn `send_sticker` on."),
};

const EMOJI_LISTED = 60;
const MAX_PER_TURN = 2;

const listed = (stickers: Map<string, unknown>): string => [...stickers.keys()].slice(0, EMOJI_LISTED).join("");

function sendSticker(packs: Packs): Tool {
  /** By turn, which is known by its chat handle. */
  const sent = new WeakMap<Chat, number>();
  return defineGesture({
    name: "send_sticker",
    description: "Send a sticker, sparingly. done: nothing more to say.",
    parameters: z.object({ emoji: z.string() }),
    harmless: true,
    offered: (chat) => packs.hasAny(chat),
    async run({ emoji }, { chat }) {
      const stickers = await packs.byEmoji(chat);
      if (!stickers.size) throw new Error("no sticker pack can be had now. Answer without one.");
      const ids = stickers.get(bare(emoji));
      const id = ids?.[randomInt(ids.length)];
      if (!id) throw new Error(`no sticker has that emoji. Give one of these: ${listed(stickers)}`);
      const count = sent.get(chat) ?? 0;
      if (count >= MAX_PER_TURN) throw new Error(`an answer has at most ${MAX_PER_TURN} stickers.`);
      sent.set(chat, count + 1);
      await chat.sendSticker(id);
      return "Sent.";
    },
  });
}

export const stickers: Plugin = definePlugin({
  name: "stickers",
  config,
  setup(host) {
    const packs = new Packs(host, host.config.STICKER_SETS);
    return {
      ...controls(packs),
      tools: [sendSticker(packs)],
      toolGuide: {
        title: inEachLocale((locale) => words[locale].title),
        tools: { send_sticker: inEachLocale((locale) => words[locale].tool) },
      },
      // A wrong guess would cost a further model call.
      async instructions({ chat, hasTool }) {
        const emoji = hasTool("send_sticker") && listed(await packs.byEmoji(chat));
        return emoji ? `There are stickers for: ${emoji}` : undefined;
      },
      onConnect: (platform) => packs.stock(platform),
      onConfig(keys) {
        packs.operators = keys.STICKER_SETS;
        packs.stock();
      },
    };
  },
});
