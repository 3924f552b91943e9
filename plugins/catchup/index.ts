import { type DueTimer, definePlugin, type Host, type Plugin, type PluginParts } from "skald-bot/plugin";
import { catchupCommand, summaryTool } from "./asking.ts";
import { digestCommand, digestList, digestPage, PAGE } from "./digest/controls.ts";
import { onDigestTimer } from "./digest/post.ts";
import type { Plan } from "./digest/schedule.ts";
import { migrations } from "./store.ts";
import { summariesOf } from "./summarise.ts";
import { label } from "./texts.ts";

function setup(host: Host): PluginParts {
  return {
    tools: [summaryTool(host)],
    toolGuide: { title: label((say) => say.toolsTitle), tools: { summarize_history: label((say) => say.tool) } },
    commands: [catchupCommand(host), digestCommand],
    buttons: { [PAGE]: digestPage },
    pages: [{ label: label((say) => say.digest), action: PAGE }],
    lists: [digestList],
    onTimer: (timer, scope) => onDigestTimer(host, timer as DueTimer<Plan>, scope),
    onEdit: (entry, chat) => summariesOf(host, chat).removeAround(entry),
    onErase: (erasure, chat) => summariesOf(host, chat).erase(erasure),
  };
}

export const catchup: Plugin = definePlugin({ name: "catchup", migrations, setup });
