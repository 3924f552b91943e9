// The Keys pages. They are shown in a private chat and act on a group, so every step checks rights there again.

import { slotsOf } from "../../admin/slots.ts";
import type { ButtonAction, Screen } from "../../api/contract.ts";
import type { Scope } from "../../api/scope.ts";
import { expectSecrets } from "../../chats/asking.ts";
import type { Parts } from "../../chats/parts.ts";
import { Place } from "../../chats/place.ts";
import { objection } from "../../chats/rights.ts";
import { PROVIDERS } from "../../config/schema.ts";
import { handleOf } from "../panel/page.ts";
import { type Draft, KeyEntry } from "./entry.ts";
import { keysMenu } from "./menu.ts";
import { words } from "./texts.ts";

async function asAdminOf(
  runtime: Parts,
  chatId: number,
  scope: Scope,
  act: (group: Place) => Promise<Screen>,
): Promise<Screen> {
  const here = await Place.behind(runtime, scope);
  const record = here.isOneToOne && Number.isSafeInteger(chatId) ? await runtime.store.chats.find(chatId) : undefined;
  const group = record && new Place(runtime, record, 0);
  if (group?.allowed && !(await objection(group, scope.speaker, "admin"))) return act(group);
  return here.isOneToOne ? { show: words[here.locale].notAdmin } : { toast: words[here.locale].notAdmin };
}

export function keysAction(runtime: Parts): ButtonAction {
  return {
    anywhere: true,
    async press(argument, scope) {
      const here = await Place.behind(runtime, scope);
      if (here.isOneToOne) await expectSecrets(here);
      const [chatId, handle, verb] = argument.split(" ");
      return asAdminOf(runtime, Number(chatId), scope, async (group) => {
        if (handle === "close") return { show: words[group.locale].closed };
        const slot = (await slotsOf(group)).find(({ name }) => handleOf(name) === handle);
        if (!slot) return { show: await keysMenu(group) };
        const entry = new KeyEntry(group, slot);
        if (verb === "reset") return entry.save(undefined, scope.speaker);
        return entry.prompt({ provider: PROVIDERS.find((provider) => provider === verb) });
      });
    },
    answer(text, argument, scope) {
      const [chatId, name, draft]: [number, string, Draft] = JSON.parse(argument);
      return asAdminOf(runtime, chatId, scope, async (group) => {
        const slot = (await slotsOf(group)).find((candidate) => candidate.name === name);
        return slot ? new KeyEntry(group, slot).take(text, draft, scope) : { show: await keysMenu(group) };
      });
    },
  };
}
