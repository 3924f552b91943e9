// /whitelist, and the Allow and Deny buttons that operators are sent.

import type { AccessAdmin } from "../admin/access.ts";
import type { ButtonAction, Command } from "../api/contract.ts";
import type { Scope } from "../api/scope.ts";
import { admissionTexts, chatLabel } from "../chats/texts.ts";
import type { Locale } from "../lib/text/locale.ts";
import { onRefusal } from "./refusals.ts";

const VERBS = new Map<string, "allowed" | "denied">([
  ["add", "allowed"],
  ["allow", "allowed"],
  ["remove", "denied"],
  ["del", "denied"],
  ["deny", "denied"],
]);

export function whitelisting(groups: AccessAdmin, locale: Locale): { command: Command; button: ButtonAction } {
  const say = admissionTexts[locale];

  async function list({ speaker }: Scope): Promise<string> {
    const { allowed, waiting } = await groups.list(speaker);
    return `${say.list(allowed.map(chatLabel))}${say.waiting(waiting.map(chatLabel))}\n\n${say.usage}`;
  }

  async function decide(instruction: string, { chat, speaker }: Scope): Promise<string> {
    const typed = instruction.split(/\s+/);
    const reach = typed.at(-1)?.toLowerCase() === "server" ? "server" : "group";
    const given = reach === "server" ? typed.slice(0, -1) : typed;
    const [verb = "", id = chat.address] = given.length === 1 && /[\d:]/.test(instruction) ? ["add", ...given] : given;
    const access = VERBS.get(verb.toLowerCase());
    const group =
      access &&
      given.length <= 2 &&
      (await groups.setAccess(speaker, id, access, reach).catch(onRefusal(["invalid"], () => undefined)));
    if (!group) return say.usage;
    // One group must not learn the names of others.
    const title = chat.oneToOne || group.id === chat.id ? group.title : "";
    return say[access](chatLabel(await groups.nameOf({ address: group.address, title })));
  }

  return {
    command: {
      name: "whitelist",
      passesSlowTurns: true,
      description: { en: "List, add or remove allowed groups", "zh-CN": "查看、添加或移除允许的群组" },
      access: "operator",
      anywhere: true,
      async run(scope) {
        const { args, chat } = scope;
        if (args && args !== "list") return decide(args, scope);
        return chat.oneToOne
          ? list(scope)
          : `${say[chat.sponsored ? "allowed" : "denied"](chatLabel(await groups.nameOf(chat)))}\n\n${say.usage}`;
      },
    },
    button: {
      access: "operator",
      anywhere: true,
      press: async (argument, scope) => ({ show: await decide(argument, scope) }),
    },
  };
}
