import type { PluginParts } from "skald-bot/plugin";
import { label } from "../texts.ts";

export const toolGuide: PluginParts["toolGuide"] = {
  title: label((words) => words.title),
  tools: {
    add_memory: { en: "Remember a fact", "zh-CN": "记住一件事" },
    list_memories: { en: "List what is remembered", "zh-CN": "列出记忆" },
    update_memory: { en: "Correct a memory", "zh-CN": "更正记忆" },
    delete_memory: { en: "Forget a memory", "zh-CN": "删除记忆" },
    find_memory: { en: "Search the memories", "zh-CN": "搜索记忆" },
    search_history: { en: "Search past messages", "zh-CN": "搜索历史消息" },
    read_history: { en: "Read the talk around a message", "zh-CN": "查看某条消息的上下文" },
    read_tool_result: { en: "Read the rest of a long result", "zh-CN": "查看过长结果的其余部分" },
    search_resources: { en: "Search the chat's documents", "zh-CN": "搜索本群资料" },
    read_resource: { en: "Read one of those documents", "zh-CN": "阅读一份资料" },
    add_resource: { en: "Add a document", "zh-CN": "添加资料" },
  },
};
