// Which tools a chat has, and who may run them.

import type { Tool } from "../api/contract.ts";
import type { Sender } from "../api/events.ts";
import type { TurnKind } from "../api/scope.ts";
import type { Place } from "../chats/place.ts";
import { chatFor } from "./chat.ts";
import type { Owned } from "./registry.ts";

export type ToolRule = "on" | "admins" | "off";

export function ruleFor({ record }: Place, { name, adminsOnly }: Tool): ToolRule {
  const { off = false, admins = false } = record.settings.tools?.[name] ?? {};
  return off ? "off" : admins || adminsOnly ? "admins" : "on";
}

/** Every tool that the chat could use, those that its admins switched off included. */
export function toolsIn(place: Place): Owned<Tool>[] {
  return place.runtime.registry.tools.filter(({ owner, item: tool }) => {
    try {
      return tool.offered?.(chatFor(place, owner)) ?? true;
    } catch (err) {
      place.runtime.log.warn({ plugin: owner, tool: tool.name, err }, "offered failed");
      return false;
    }
  });
}

/** Tools for admins are offered to all and refused when called, which keeps the prompt the same for every member. */
export function toolsFor(place: Place, kind: TurnKind): Owned<Tool>[] {
  const { TEXT_TOOL_ENABLED, GUEST_TOOL_ENABLED } = place.runtime.config;
  if (!(kind === "guest" ? GUEST_TOOL_ENABLED : TEXT_TOOL_ENABLED)) return [];
  const suits = (tool: Tool): boolean | undefined =>
    kind === "guest" ? tool.stateless : kind === "unasked" ? tool.harmless && ruleFor(place, tool) === "on" : true;
  return toolsIn(place).filter(({ item }) => ruleFor(place, item) !== "off" && suits(item));
}

/** Throws unless the sender may run the tool. It reads the settings afresh, since a turn can outlast a change. */
export async function permitTool(place: Place, tool: Tool, sender: Sender): Promise<void> {
  const rule = ruleFor(await place.afresh(), tool);
  if (rule === "off") throw new Error("this chat's admins have switched the tool off.");
  if (rule === "admins" && !(await place.speaker(sender).isAdmin()))
    throw new Error("only this chat's admins may use the tool.");
}
