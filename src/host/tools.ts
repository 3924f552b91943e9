import PQueue from "p-queue";
import type { BoundTool } from "../agent/toolbox.ts";
import type { Tool } from "../api/contract.ts";
import type { Sender } from "../api/events.ts";
import type { TurnKind } from "../api/scope.ts";
import type { Conversation, Conversations } from "../chats/conversation.ts";
import type { Rights } from "../chats/rights.ts";
import type { Handles } from "./handles.ts";
import type { HookRunner } from "./hook-runner.ts";
import type { TurnView } from "./hooks.ts";
import type { Owned, Registry } from "./registry.ts";
import { SEARCH_TOOL_NAMES, searchTools } from "./tool-search.ts";
import { type ShownTool, shownOf } from "./tool-spec.ts";

const TIMEOUT_SECONDS = 60;
/** OpenAI and others refuse a request with more. */
const MAX_TOOLS = 128;
/** About 40,000 tokens, which leaves most models room for the talk. */
const MAX_SPEC_CHARS = 160_000;
const SEARCH_OWNER = "skald.tools";

export type ToolRule = "on" | "admins" | "off";

/** A tool with what the model is shown of it. */
export interface ChatTool extends Owned<Tool>, ShownTool {
  /** It is left out of the request's list, and reached through the search. */
  isUnlisted?: boolean;
  /** It is one of the search's own two. Their results are never cut, since half a definition is of no use. */
  isSearch?: boolean;
}

/** Past `searchChars`, the deferrable tools go behind the search. So does whatever a request cannot hold. */
function arranged(tools: ChatTool[], searchChars: number): ChatTool[] {
  const deferrableChars = tools.reduce((sum, { item, chars }) => (item.deferrable ? sum + chars : sum), 0);
  // An outside plugin that has one of the search's names keeps it.
  const canSearch = !tools.some(({ spec }) => SEARCH_TOOL_NAMES.includes(spec.name));
  const defers = canSearch && searchChars > 0 && deferrableChars > searchChars;
  const names = new Set<string>();
  const [listed, unlisted]: [ChatTool[], ChatTool[]] = [[], []];
  let room = MAX_SPEC_CHARS;
  for (const tool of tools) {
    if (names.has(tool.spec.name)) continue;
    names.add(tool.spec.name);
    const isFull = listed.length === MAX_TOOLS - SEARCH_TOOL_NAMES.length || tool.chars > room;
    if (isFull || (defers && tool.item.deferrable)) unlisted.push({ ...tool, isUnlisted: true });
    else {
      listed.push(tool);
      room -= tool.chars;
    }
  }
  if (!unlisted.length || !canSearch) return listed;
  const search = searchTools(unlisted.map(({ spec }) => spec));
  return [...listed, ...search.map((tool) => ({ ...tool, owner: SEARCH_OWNER, isSearch: true })), ...unlisted];
}

export function ruleFor({ record }: Conversation, { name, adminsOnly }: Tool): ToolRule {
  const { off = false, admins = false } = record.settings.tools?.[name] ?? {};
  return off ? "off" : admins || adminsOnly ? "admins" : "on";
}

export interface ToolsNeeds {
  registry: Registry;
  runner: HookRunner;
  handles: Handles;
  conversations: Conversations;
  rights: Rights;
}

/** Which tools a chat has, and who may run them. */
export class Tools {
  constructor(private readonly needs: ToolsNeeds) {}

  /** A tool from a changing list is left out if its name is taken or invalid. */
  all(): Owned<Tool>[] {
    const catalog = this.needs.registry.current;
    const all = new Map(catalog.tools);
    for (const { owner, item: list } of catalog.parts("tools")) {
      if (Array.isArray(list)) continue;
      this.needs.runner.callNow("tools", owner, () => {
        const listed = list();
        for (const item of Array.isArray(listed) ? listed : []) {
          if (catalog.mayTake("tool", item.name, all.get(item.name)?.owner, owner)) all.set(item.name, { owner, item });
        }
        return listed;
      });
    }
    return [...all.values()];
  }

  /** Every tool that the chat could use, those that its admins switched off included. */
  of(conversation: Conversation): ChatTool[] {
    const { runner, handles } = this.needs;
    return this.all().flatMap(({ owner, item }) => {
      const offered = runner.callNow("offered", owner, () => item.offered?.(handles.chat(conversation, owner)) ?? true);
      const shown = offered && runner.callNow(`${item.name}.parameters`, owner, () => shownOf(item));
      return shown ? { owner, item, ...shown } : [];
    });
  }

  /** Tools for admins are offered to all and refused when called, which keeps the prompt the same for every member. */
  offeredIn(conversation: Conversation, kind: TurnKind): ChatTool[] {
    const { TEXT_TOOL_ENABLED, GUEST_TOOL_ENABLED, TOOL_SEARCH_CHARS } = conversation.config;
    if (!(kind === "guest" ? GUEST_TOOL_ENABLED : TEXT_TOOL_ENABLED)) return [];
    const suits = (tool: Tool): boolean | undefined =>
      kind === "guest"
        ? tool.stateless
        : conversation.ownerId
          ? tool.stateless || tool.harmless
          : kind === "unasked"
            ? tool.harmless && ruleFor(conversation, tool) === "on"
            : true;
    const offered = this.of(conversation).filter(({ item }) => ruleFor(conversation, item) !== "off" && suits(item));
    return arranged(offered, TOOL_SEARCH_CHARS);
  }

  /** The tools of one turn, each of which checks the sender's right to it before it runs. */
  bind(tools: ChatTool[], conversation: Conversation, sender: Sender, view: TurnView): BoundTool[] {
    // One after another, so that a round's calls start in the order in which they were made.
    let permits: PQueue | undefined;
    return tools.map(({ owner, item: tool, spec, parameters, isUnlisted, isSearch }) => ({
      spec,
      isUnlisted,
      parameters,
      timeoutSeconds: tool.timeoutSeconds ?? TIMEOUT_SECONDS,
      maxResultChars: isSearch
        ? Infinity
        : Math.min(tool.maxResultChars ?? Infinity, conversation.config.TOOL_RESULT_MAX_CHARS),
      run: async (args, signal) => {
        permits ??= new PQueue({ concurrency: 1 });
        await permits.add(() => this.#permit(conversation, tool, sender));
        signal.throwIfAborted();
        return tool.run(args, view(owner, { signal }));
      },
    }));
  }

  /** It reads the settings afresh, since a turn can outlast a change. */
  async #permit(conversation: Conversation, tool: Tool, sender: Sender): Promise<void> {
    const rule = ruleFor(await this.needs.conversations.open(conversation), tool);
    if (rule === "off") throw new Error("this chat's admins have switched the tool off.");
    if (rule === "admins" && !(await this.needs.rights.isAdmin(conversation, sender)))
      throw new Error("only this chat's admins may use the tool.");
  }
}
