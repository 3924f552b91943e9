// Which groups get in: the bot being added, a stranger calling it, /whitelist, and the Allow and Deny buttons.

import type { PluginParts } from "../api/contract.ts";
import { setting } from "../api/setting.ts";
import { isSponsored } from "../chats/access.ts";
import type { Parts } from "../chats/parts.ts";
import { Place } from "../chats/place.ts";
import { admissionTexts, chatLabel } from "../chats/texts.ts";

const VERBS: Record<string, "allowed" | "denied"> = {
  add: "allowed",
  allow: "allowed",
  remove: "denied",
  del: "denied",
  deny: "denied",
};

export function whitelist(runtime: Parts): PluginParts {
  const { store, config } = runtime;
  const say = admissionTexts[config.LOCALE];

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
