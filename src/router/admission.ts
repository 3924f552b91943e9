// Which groups get in: the bot being added, a stranger calling it, /whitelist, and the Allow and Deny buttons.
import type { Sender } from "../channels/events.ts";
import { setting } from "../config/setting.ts";
import type { PluginParts } from "../host/contract.ts";
import { Place } from "../host/place.ts";
import type { Runtime } from "../runtime.ts";
import { clip, oneLine } from "../text/clip.ts";
import { defineTexts } from "../text/locale.ts";
import { HOUR } from "../util/time.ts";
import { isSponsored } from "./access.ts";
import type { Job } from "./job.ts";
import { tellOperators } from "./operators.ts";
import { chatLabel, texts } from "./texts.ts";

const words = defineTexts({
  en: {
    request: (chat: string, by: string) => `${by} wants to use the bot in ${chat}.`,
    allow: "Allow",
    deny: "Deny",
    allowed: (chat: string) => `✅ ${chat} is allowed.`,
    denied: (chat: string) => `🚫 ${chat} is not allowed.`,
    list: (chats: string[]) => (chats.length ? `Allowed groups:\n${chats.join("\n")}` : "No group is allowed yet."),
    waiting: (chats: string[]) => (chats.length ? `\n\nWaiting for your decision:\n${chats.join("\n")}` : ""),
    usage:
      "Use /whitelist add or /whitelist remove in a group, or follow either with a group's id, such as -1001234567890.",
  },
  "zh-CN": {
    request: (chat, by) => `${by} 想在 ${chat} 使用机器人。`,
    allow: "允许",
    deny: "拒绝",
    allowed: (chat) => `✅ 已允许 ${chat}。`,
    denied: (chat) => `🚫 已禁止 ${chat}。`,
    list: (chats) => (chats.length ? `已允许的群组：\n${chats.join("\n")}` : "还没有允许任何群组。"),
    waiting: (chats) => (chats.length ? `\n\n等待你决定：\n${chats.join("\n")}` : ""),
    usage: "在群里发送 /whitelist add 或 /whitelist remove，也可以在后面加上群组 ID，例如 -1001234567890。",
  },
});

const VERBS: Record<string, "allowed" | "denied"> = {
  add: "allowed",
  allow: "allowed",
  remove: "denied",
  del: "denied",
  deny: "denied",
};

async function askOperators({ runtime, record }: Place, by: Sender): Promise<void> {
  const say = words[runtime.config.LOCALE];
  const button = (label: string, verb: string) => ({
    label,
    action: "whitelist",
    argument: `${verb} ${record.address}`,
  });
  await tellOperators(runtime, {
    text: say.request(chatLabel(record), `${clip(oneLine(by.name), 60)} (${by.id})`),
    buttons: [[button(say.allow, "add"), button(say.deny, "remove")]],
  });
  await runtime.store.chats.setAccess(record.id, record.access ?? "asked");
}

export async function onAdded({ place }: Job, by: Sender): Promise<void> {
  const { store } = place.runtime;
  if (place.record.kind !== "group" || place.sponsored) return;
  if (place.speaker(by).isOperator) await store.chats.setAccess(place.chatId, "allowed");
  else if (!place.allowed && (await store.limits.once(`request:${place.chatId}`, HOUR))) await askOperators(place, by);
}

/** Tells a chat that may not use the bot so, at most once an hour. The operators hear of a group once. */
export async function refuseStranger(job: Job, by: Sender): Promise<void> {
  const { place } = job;
  const { kind, access, address } = place.record;
  if (kind === "group" && access === null) await askOperators(place, by);
  if (access === "denied" || !(await place.runtime.store.limits.once(`refused:${place.chatId}`, HOUR))) return;
  await job.reply(texts[place.locale][kind === "group" ? "groupNotAllowed" : "privateNotAllowed"](address));
}

export function whitelist(runtime: Runtime): PluginParts {
  const { store, config } = runtime;
  const say = words[config.LOCALE];

  async function list(): Promise<string> {
    const known = (await store.chats.all()).filter((chat) => chat.kind === "group" && runtime.channel.serves(chat.id));
    const unseen = config.ALLOWED_CHAT_IDS.filter((id) => !known.some((chat) => chat.id === id || chat.address === id));
    const waiting = known.filter((chat) => chat.access === "asked" && !isSponsored(chat, config)).map(chatLabel);
    return `${say.list([...known.filter((chat) => isSponsored(chat, config)).map(chatLabel), ...unseen.map(String)])}${say.waiting(waiting)}\n\n${say.usage}`;
  }

  async function decide(instruction: string, here: number): Promise<string> {
    const given = instruction.toLowerCase().split(/\s+/);
    const [verb = "", id = String(here)] = given.length === 1 && /\d/.test(instruction) ? ["add", instruction] : given;
    const address = setting.id().safeParse(id).data ?? 0;
    const access = Object.hasOwn(VERBS, verb) ? VERBS[verb] : undefined;
    if (!access || address >= 0 || given.length > 2) return say.usage;
    const chat = await store.chats.at(address);
    await store.chats.setAccess(chat.id, access);
    return say[access](chatLabel(here < 0 && here !== address ? { address, title: "" } : chat));
  }

  return {
    commands: [
      {
        name: "whitelist",
        description: { en: "List, add or remove allowed groups", "zh-CN": "查看、添加或移除允许的群组" },
        access: "operator",
        anywhere: true,
        async run(scope) {
          const { args } = scope;
          const here = await Place.behind(runtime, scope);
          if (args && args !== "list") return decide(args, here.address);
          // One group must not learn the names of others.
          return here.isOneToOne
            ? list()
            : `${say[here.sponsored ? "allowed" : "denied"](chatLabel(here.record))}\n\n${say.usage}`;
        },
      },
    ],
    buttons: {
      whitelist: {
        access: "operator",
        anywhere: true,
        press: async (argument) => ({ show: await decide(argument, 0) }),
      },
    },
  };
}
