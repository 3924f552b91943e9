import { definePlugin, type Host, isErased, type Plugin, type PluginParts } from "skald-bot/plugin";
import type { MemoryApi } from "../memory/api.ts";
import { profileCommand } from "./command.ts";
import { contextOf } from "./context.ts";
import { readerFor } from "./learning.ts";
import { lists } from "./lists.ts";
import { dropNotes, eraseProfiles } from "./profile.ts";
import { dropTerms } from "./slang.ts";
import { isOn, knowingPeople } from "./switch.ts";

function setup(host: Host): PluginParts {
  const memory = (): MemoryApi | undefined => host.plugin<MemoryApi>("memory");
  let stopReading: (() => void) | undefined;
  function startReading(): void {
    const api = memory();
    stopReading?.();
    stopReading = api?.addReader(readerFor(host, api));
  }

  return {
    settings: [knowingPeople],
    commands: [profileCommand],
    lists,
    context: (turn) => (isOn(turn.chat) ? contextOf(turn, memory()) : undefined),
    async onEdit({ id, sender, deleted }, chat) {
      if (!deleted) return;
      await dropNotes(chat, sender.id, ({ source }) => source?.id === id);
      await dropTerms(chat, ({ sourceId }) => sourceId === id);
    },
    async onErase(erasure, chat) {
      await eraseProfiles(chat, erasure);
      await dropTerms(chat, (term) => isErased(erasure, term));
    },
    start: startReading,
    onPluginStart: (name) => (name === "memory" ? startReading() : undefined),
    stop: () => stopReading?.(),
  };
}

export const profiles: Plugin = definePlugin({ name: "profiles", setup });
