import { definePlugin, type Plugin, type PluginParts } from "skald-bot/plugin";
import { findMember } from "./members.ts";
import { pinMessage, react } from "./messages.ts";
import { createPoll, readPoll } from "./polls.ts";
import { eraseStarters } from "./starters.ts";

const toolGuide: PluginParts["toolGuide"] = {
  title: { en: "Members, polls and pins", "zh-CN": "成员、投票和置顶" },
  tools: {
    find_member: { en: "Finds a member by name, or lists the admins", "zh-CN": "按名字查找成员，或列出管理员" },
    react: { en: "Reacts to a message with an emoji", "zh-CN": "用表情回应消息" },
    create_poll: { en: "Starts a poll", "zh-CN": "发起投票" },
    read_poll: { en: "Counts a poll's votes, and can close it", "zh-CN": "统计票数，也可以结束投票" },
    pin_message: { en: "Pins or unpins a message for an admin", "zh-CN": "替管理员置顶或取消置顶消息" },
  },
};

export const group: Plugin = definePlugin({
  name: "group",
  setup: () => ({ tools: [findMember, react, createPoll, readPoll, pinMessage], toolGuide, onErase: eraseStarters }),
});
