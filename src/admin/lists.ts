import type { ConsoleList, ListItem, ListQuery, ListScope, UploadedFile } from "../api/lists.ts";
import { Refused } from "../api/lists.ts";
import { Unavailable } from "../api/unavailable.ts";
import type { Conversation } from "../chats/conversation.ts";
import type { Handles } from "../host/handles.ts";
import type { HookRunner } from "../host/hook-runner.ts";
import type { Hooks } from "../host/hooks.ts";
import type { Owned, Registry } from "../host/registry.ts";
import type { Locale } from "../lib/text/locale.ts";
import type { Actor, Gate } from "./gate.ts";
import { Refusal } from "./gate.ts";
import type { Page } from "./paging.ts";

/** One of a chat's lists, as one request names it. */
export interface ListCall {
  actor: Actor;
  chatId: number;
  name: string;
  locale: Locale;
  signal: AbortSignal;
}

function given<Part>(part: Part | undefined): Part {
  if (!part) throw new Refusal("not_found");
  return part;
}

/** What plugins keep for a chat, such as its memories and tasks. */
export class ListsAdmin {
  constructor(
    private readonly needs: { gate: Gate; registry: Registry; runner: HookRunner; handles: Handles; hooks: Hooks },
  ) {}

  /** Of two with one name the later holds, so an outside plugin's wins. */
  #offeredIn(conversation: Conversation): Owned<ConsoleList>[] {
    const { registry, runner, handles } = this.needs;
    const all = registry.current
      .parts("lists")
      .flatMap(({ owner, item: lists }) => lists.map((item) => ({ owner, item })));
    const isOffered = ({ owner, item }: Owned<ConsoleList>): boolean | undefined =>
      runner.callNow("offered", owner, () => item.offered?.(handles.chat(conversation, owner)) ?? true);
    return [...new Map(all.map((list) => [list.item.name, list])).values()].filter(isOffered);
  }

  async all(actor: Actor, chatId: number): Promise<ConsoleList[]> {
    return this.#offeredIn(await this.needs.gate.asAdmin(actor, chatId)).map(({ item }) => item);
  }

  async #run<Result>(
    kind: "list" | "upload",
    { actor, chatId, name, locale, signal }: ListCall,
    work: (list: ConsoleList, scope: ListScope) => Promise<Result>,
  ): Promise<Result> {
    const { gate, handles, hooks } = this.needs;
    const conversation = await gate.asAdmin(actor, chatId);
    const { owner, item: list } = given(this.#offeredIn(conversation).find(({ item }) => item.name === name));
    const speaker = {
      ...handles.speaker(conversation, actor),
      isOperator: actor.atServer ?? false,
      isAdmin: async () => true,
    };
    return hooks
      .act(kind, { conversation, owner, speaker, signal }, (scope) => work(list, { ...scope, locale }))
      .catch((error: unknown) => {
        const isWorded = error instanceof Refused || error instanceof Unavailable;
        throw isWorded ? new Refusal("invalid", conversation.redact(error.message)) : error;
      });
  }

  read(call: ListCall, query: ListQuery): Promise<Page<ListItem>> {
    return this.#run("list", call, async (list, scope) => {
      const { items, more } = given(await list.read?.(query, scope));
      const safe = (item: ListItem): ListItem => ({
        ...item,
        text: scope.chat.redact(item.text),
        title: item.title && scope.chat.redact(item.title),
        tags: item.tags?.map((tag) => scope.chat.redact(tag)),
      });
      return { items: items.slice(0, query.limit).map(safe), next: more ? query.offset + query.limit : undefined };
    });
  }

  add(call: ListCall, text: string): Promise<string> {
    return this.#run("list", call, (list, scope) => given(list.add).run(scope.chat.redact(text), scope));
  }

  change(call: ListCall, id: string, wanted: { text: string } | { on: boolean }): Promise<void> {
    return this.#run("list", call, (list, scope) =>
      "on" in wanted
        ? given(list.toggle)(id, wanted.on, scope)
        : given(list.edit)(id, scope.chat.redact(wanted.text), scope),
    );
  }

  remove(call: ListCall, id: string): Promise<void> {
    return this.#run("list", call, (list, scope) => given(list.remove)(id, scope));
  }

  uploadLimit(call: ListCall): Promise<number> {
    return this.#run("list", call, async (list) => given(list.upload).maxBytes);
  }

  upload(call: ListCall, file: UploadedFile, progress: (share: number) => void): Promise<string> {
    return this.#run("upload", call, (list, scope) => given(list.upload).run(file, scope, progress));
  }
}
