// The Memory page of /gadmin.
import {
  type Button,
  type ButtonAction,
  type Chat,
  panelFooter,
  type Reply,
  type Scope,
  type Screen,
} from "skald-bot/plugin";
import { isOn } from "./config.ts";
import { exportMemory } from "./export.ts";
import type { Memory } from "./memory.ts";
import { removeResource } from "./resources.ts";
import { label, texts } from "./texts.ts";

export const PANEL = "memory.panel";

const button = (text: string, argument: string): Button[] => [{ label: text, action: PANEL, argument }];

async function overview(memory: Memory, chat: Chat): Promise<Reply> {
  const words = texts[chat.locale];
  const [{ count }, resources] = await Promise.all([memory.facts(chat).size(), memory.resources(chat).list()]);
  return {
    text: words.status(isOn(chat), count, resources.length),
    buttons: [
      button(words.resources, "resources"),
      button(words.export, "export"),
      button(words.erase, "ask"),
      panelFooter(chat.locale),
    ],
  };
}

async function resourceList(memory: Memory, chat: Chat): Promise<Reply> {
  const words = texts[chat.locale];
  const resources = await memory.resources(chat).list();
  return {
    text: resources.length ? words.resources : words.noResources,
    buttons: [
      ...resources.map(({ id, title }) => button(`${words.delete}: ${title}`, `remove ${id}`)),
      panelFooter(chat.locale, { action: PANEL }),
    ],
  };
}

async function press(memory: Memory, argument: string, scope: Scope): Promise<Screen> {
  const { chat } = scope;
  const words = texts[chat.locale];
  const [, verb, id] = /^(\w+)(?: (\d{1,15}))?$/.exec(argument) ?? [];
  switch (verb) {
    case "resources":
      return { show: await resourceList(memory, chat) };
    case "remove":
      await removeResource(memory, scope, Number(id ?? 0));
      return { show: await resourceList(memory, chat), toast: words.deleted };
    case "export":
      await exportMemory(memory, scope);
      await scope.audit(label((all) => all.exported));
      return { toast: words.exported };
    case "ask":
      return {
        show: {
          text: words.confirmErase,
          buttons: [button(words.yesErase, "erase"), panelFooter(chat.locale, { action: PANEL })],
        },
      };
    case "erase":
      await chat.erase();
      await scope.audit(label((all) => all.erased));
      return { show: await overview(memory, chat), toast: words.erased };
    default:
      return { show: await overview(memory, chat) };
  }
}

export function panelAction(memory: Memory): ButtonAction {
  return { access: "admin", press: (argument, scope) => press(memory, argument, scope) };
}
