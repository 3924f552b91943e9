// /fortune tells a member their fortune, which holds for the day. It stores nothing and calls no model.
import { createHash } from "node:crypto";
import { definePlugin, defineTexts, localTime } from "skald-bot/plugin";

const fortunes = defineTexts({
  en: [
    "Great luck. Ask for the thing that you have been putting off.",
    "Good luck. An old friend has news.",
    "Small luck. The second try works.",
    "Mixed luck. Take an umbrella, and lend it out.",
    "Poor luck. Save your work often.",
  ],
  "zh-CN": [
    "大吉：一直没开口的事，今天就去问。",
    "中吉：老朋友有消息。",
    "小吉：第二次就能成。",
    "末吉：带把伞，会有人用得上。",
    "凶：记得随手保存。",
  ],
});

export default definePlugin({
  name: "fortune",
  setup: () => ({
    commands: [
      {
        name: "fortune",
        description: { en: "Your fortune for today", "zh-CN": "今日运势" },
        run({ chat, speaker }) {
          const today = localTime(Date.now(), chat.timezone).date;
          const lot = createHash("sha256").update(`${speaker.id} ${today}`).digest().readUInt32BE();
          const slips = fortunes[chat.locale];
          return slips[lot % slips.length];
        },
      },
    ],
  }),
});
