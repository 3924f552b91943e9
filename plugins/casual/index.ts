import { definePlugin, type GroupSetting, type Plugin, SECOND, STYLE_MENU, setting } from "skald-bot/plugin";
import { MAX_PARTS, partsOf } from "./parts.ts";

const STYLE =
  "Write as people text: plain words, no Markdown, no lists, a sentence or two to a message. " +
  `A blank line starts a new message; use ${MAX_PARTS} at most, and mostly one or two.`;
const TYPING = { perChar: 40, least: 0.6 * SECOND, most: 3 * SECOND };

const config = {
  CASUAL_STYLE: setting
    .flag()
    .default(false)
    .describe("Short replies in several messages, where a group has not chosen."),
};

function typingTime({ length }: string): number {
  return Math.min(TYPING.most, Math.max(TYPING.least, length * TYPING.perChar));
}

export const casual: Plugin = definePlugin({
  name: "casual",
  config,
  setup(host) {
    const isCasual: GroupSetting<boolean> = {
      key: "casual",
      menu: STYLE_MENU,
      label: { en: "Casual style", "zh-CN": "闲聊风格" },
      hint: { en: "Short, plain replies in a few messages.", "zh-CN": "回复简短、不带格式，分几条发出。" },
      schema: setting.flag(),
      default: host.config.CASUAL_STYLE,
    };
    return {
      settings: [isCasual],
      character: (chat) => (chat.kind !== "guest" && chat.setting(isCasual) ? { style: STYLE } : undefined),
      present(answer, { chat }) {
        if (!chat.setting(isCasual)) return undefined;
        // The model's own time stands for the typing of the first.
        return partsOf(answer).map((text, index) => ({ text, pauseMs: index && typingTime(text) }));
      },
    };
  },
});
