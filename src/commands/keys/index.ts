import type { KeysAdmin, KeysView } from "../../admin/keys.ts";
import type { ButtonAction, Screen } from "../../api/contract.ts";
import type { Scope } from "../../api/scope.ts";
import { PROVIDERS } from "../../config/schema.ts";
import { handleOf } from "../panel/page.ts";
import { onRefusal } from "../refusals.ts";
import type { Draft } from "./entry.ts";
import { KeyEntry } from "./entry.ts";
import { inPublic, keysMenu } from "./menu.ts";
import { keyTexts } from "./texts.ts";

/**
 * The Keys pages. They are shown in a private chat and act on a group, so every step checks rights there again. A
 * group that has forms can show its own.
 */
export function keysAction(keys: KeysAdmin): ButtonAction {
  async function withKeysOf(
    chatId: number,
    { chat, speaker }: Scope,
    act: (view: KeysView) => Screen | Promise<Screen>,
  ): Promise<Screen> {
    const { notAdmin } = keyTexts[chat.locale];
    if (!chat.oneToOne && !(chat.can("forms") && chatId === chat.id)) return { toast: notAdmin };
    return keys
      .view(speaker, chatId)
      .then((view) => act(chat.oneToOne ? view : inPublic(view)))
      .catch(onRefusal(["not_admin"], (): Screen => (chat.oneToOne ? { show: notAdmin } : { toast: notAdmin })));
  }

  return {
    anywhere: true,
    async press(argument, scope) {
      await keys.expectKeysIn(scope.chat.id);
      const [chatId, handle, verb] = argument.split(" ");
      return withKeysOf(Number(chatId), scope, (view) => {
        if (handle === "close") return { show: keyTexts[view.locale].closed };
        const slot = view.slots.find(({ name }) => handleOf(name) === handle);
        if (!slot) return { show: keysMenu(view) };
        const entry = new KeyEntry(keys, scope, view, slot);
        return verb === "reset"
          ? entry.save(undefined)
          : entry.prompt({ provider: PROVIDERS.find((provider) => provider === verb) });
      });
    },
    answer(text, argument, scope) {
      const [chatId, name, draft]: [number, string, Draft] = JSON.parse(argument);
      return withKeysOf(chatId, scope, (view) => {
        const slot = view.slots.find((candidate) => candidate.name === name);
        return slot ? new KeyEntry(keys, scope, view, slot).take(text, draft) : { show: keysMenu(view) };
      });
    },
  };
}
