import { canonicalTimezone, definePlugin, defineTool, localTime, type Plugin } from "skald-bot/plugin";
import * as z from "zod";

const currentTime = defineTool({
  name: "get_current_time",
  description: "In any IANA zone",
  parameters: z.object({ timezone: z.string().optional() }),
  stateless: true,
  harmless: true,
  run({ timezone }, { chat }) {
    const zone = canonicalTimezone(timezone?.trim() || chat.timezone);
    if (!zone) throw new Error(`unknown time zone "${timezone}". Use an IANA name such as Europe/Lisbon.`);
    const { iso, weekday } = localTime(Date.now(), zone);
    return `${iso}, ${weekday}, ${zone}`;
  },
});

export const time: Plugin = definePlugin({
  name: "time",
  setup: () => ({
    tools: [currentTime],
    toolGuide: {
      title: { en: "Looking things up", "zh-CN": "查资料" },
      tools: {
        get_current_time: { en: "tell the time anywhere", "zh-CN": "查各地的时间" },
      },
    },
  }),
});
