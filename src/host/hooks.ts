import * as z from "zod";
import type {
  AnswerPart,
  Character,
  Mask,
  PluginParts,
  TimerOutcome,
  TimerScope,
  TurnResult,
} from "../api/contract.ts";
import type { Attachment, Message, Sender } from "../api/events.ts";
import type { Finding } from "../api/finding.ts";
import type { HistoryEntry } from "../api/history.ts";
import type { Chat, ChatPlatform, Scope, Speaker, Turn } from "../api/scope.ts";
import type { DueTimer } from "../api/timers.ts";
import type { Conversation } from "../chats/conversation.ts";
import { writtenPersona } from "../chats/settings.ts";
import { describeError } from "../lib/errors.ts";
import { clip, storable } from "../lib/text/clip.ts";
import type { Label } from "../lib/text/locale.ts";
import type { Bound } from "../lib/time.ts";
import { MAX_ANSWER_MESSAGES } from "../outbox/fitting.ts";
import type { HandleOptions } from "./chat.ts";
import type { Handles } from "./handles.ts";
import type { HookRunner } from "./hook-runner.ts";
import type { Owned, Registry } from "./registry.ts";

type Invoke<Name extends keyof PluginParts, Result> = (
  hook: NonNullable<PluginParts[Name]>,
  owner: string,
  bound: Bound,
) => Result;

/** A turn as one plugin sees it, with that call's signal. */
export type TurnView = (owner: string, bound: Bound) => Turn;

const OBSERVING: HandleOptions = { background: true };
const DESCRIPTION_CHARS = 12_000;
const answerParts = z
  .array(
    z.object({
      text: z.string().regex(/\S/),
      pauseMs: z.number().min(0).optional(),
      voice: z.object({ name: z.string(), bytes: z.instanceof(Uint8Array) }).optional(),
    }),
  )
  .min(1)
  .max(MAX_ANSWER_MESSAGES);
const pluginSecrets = z.array(z.object({ name: z.string(), warning: z.custom<Label>().optional() }));

/** Calls the running plugins' hooks, each with handles of its own. */
export class Hooks {
  constructor(private readonly needs: { registry: Registry; runner: HookRunner; handles: Handles }) {}

  #of<Name extends keyof PluginParts>(name: Name): Owned<NonNullable<PluginParts[Name]>>[] {
    return this.needs.registry.current.parts(name);
  }

  /** What each plugin has to say, without secrets. */
  async #texts<Name extends "instructions" | "context" | "explain">(
    name: Name,
    conversation: Conversation,
    parent: AbortSignal | undefined,
    invoke: Invoke<Name, unknown>,
  ): Promise<string[]> {
    const ask = ({ owner, item }: Owned<NonNullable<PluginParts[Name]>>) =>
      this.needs.runner.callLazily(name, owner, parent, (bound) => invoke(item, owner, bound));
    const said = await Promise.all(this.#of(name).map(ask));
    return said.filter(Boolean).map((text) => conversation.redact(String(text)));
  }

  promptParts(
    name: "instructions" | "context",
    conversation: Conversation,
    view: TurnView,
    parent: AbortSignal,
  ): Promise<string[]> {
    return this.#texts(name, conversation, parent, (hook, owner, bound) => hook(view(owner, bound)));
  }

  explain(conversation: Conversation, entry: HistoryEntry): Promise<string[]> {
    return this.#texts("explain", conversation, undefined, (hook, owner) =>
      hook(entry, this.needs.handles.chat(conversation, owner)),
    );
  }

  character(conversation: Conversation): Character {
    const { runner, handles } = this.needs;
    const written = writtenPersona(conversation.record, conversation.config);
    const given = this.#of("character").map(({ owner, item: hook }) =>
      runner.callNow("character", owner, () => hook(handles.chat(conversation, owner), written)),
    );
    const first = <Key extends keyof Character>(key: Key): Character[Key] => given.find((one) => one?.[key])?.[key];
    return { persona: first("persona") ?? written.text, style: first("style"), notices: first("notices") };
  }

  standsIn(ownerId: number): boolean {
    return this.#of("standsIn").some(
      ({ owner, item: hook }) => this.needs.runner.callNow("standsIn", owner, () => hook(ownerId)) === true,
    );
  }

  async present(answer: string, view: TurnView, parent: AbortSignal): Promise<AnswerPart[] | undefined> {
    const { runner } = this.needs;
    for (const { owner, item: present } of this.#of("present")) {
      const given = await runner.callLazily("present", owner, parent, (bound) => present(answer, view(owner, bound)));
      const parts = given && runner.callNow("present", owner, () => answerParts.parse(given));
      if (parts) return parts;
    }
    return undefined;
  }

  async masks(conversation: Conversation, parent: AbortSignal): Promise<Mask[]> {
    const masks = this.#of("mask").map(({ owner, item: mask }) =>
      this.needs.runner.callLazily("mask", owner, parent, () => mask(this.needs.handles.chat(conversation, owner))),
    );
    return (await Promise.all(masks)).flatMap((mask) => mask || []);
  }

  /** The id under which the first plugin that keeps results has kept this one. */
  async keepResult(
    result: { tool: string; text: string },
    view: TurnView,
    parent: AbortSignal,
  ): Promise<string | undefined> {
    const [keeper] = this.#of("keepResult");
    if (!keeper) return undefined;
    const { owner, item: keep } = keeper;
    return this.needs.runner.call("keepResult", owner, parent, async (signal) =>
      String((await keep(result, view(owner, { signal }))) || ""),
    );
  }

  /** The first plugin's words for an attachment. If none has any and one failed, throws that failure. */
  async describe(
    conversation: Conversation,
    sender: Sender,
    attachment: Attachment,
    parent: AbortSignal,
  ): Promise<string | undefined> {
    const { runner, handles } = this.needs;
    const failures: unknown[] = [];
    for (const { owner, item: describe } of this.#of("describe")) {
      const words = await runner
        .call("describe", owner, parent, (signal) =>
          describe(attachment, handles.scope(conversation, owner, sender, { signal })),
        )
        .catch((error: unknown) => void failures.push(error));
      if (words) return clip(conversation.redact(storable(String(words))), DESCRIPTION_CHARS);
    }
    if (failures.length) throw failures[0];
    return undefined;
  }

  /** The secrets that plugins would take for a chat. */
  async secrets(conversation: Conversation): Promise<Owned<{ name: string; warning?: Label }>[]> {
    const { runner, handles } = this.needs;
    const lists = this.#of("secrets").map(async ({ owner, item: list }) => {
      const wanted = await runner.call("secrets", owner, undefined, async () =>
        pluginSecrets.parse(await list(handles.chat(conversation, owner))),
      );
      return (wanted ?? []).map((item) => ({ owner, item }));
    });
    return (await Promise.all(lists)).flat();
  }

  #observerChat(conversation: Conversation, owner: string): Chat {
    return this.needs.handles.chat(conversation, owner, OBSERVING);
  }

  onMessage(conversation: Conversation, message: Message, answering: boolean): void {
    for (const { owner, item: hook } of this.#of("onMessage"))
      this.needs.runner.detach("onMessage", owner, () =>
        hook(message, { chat: this.#observerChat(conversation, owner), answering }),
      );
  }

  onConnect(port: ChatPlatform): void {
    const platform: ChatPlatform = {
      bot: port.bot,
      can: (capability) => port.can(capability),
      stickerPack: (name) => port.stickerPack(name),
    };
    for (const { owner, item: hook } of this.#of("onConnect"))
      this.needs.runner.detach("onConnect", owner, () => hook(platform));
  }

  async onSetting(conversation: Conversation, owner: string): Promise<void> {
    const hook = this.#of("onSetting").find((part) => part.owner === owner)?.item;
    if (hook) await this.needs.runner.notify("onSetting", owner, () => hook(this.#observerChat(conversation, owner)));
  }

  async onJoin(conversation: Conversation, members: Sender[]): Promise<void> {
    const { runner } = this.needs;
    const calls = this.#of("onJoin").map(({ owner, item: hook }) =>
      runner.notify("onJoin", owner, () => hook(members, this.#observerChat(conversation, owner))),
    );
    await runner.observe("onJoin", Promise.all(calls));
  }

  async onEdit(conversation: Conversation, entries: HistoryEntry[]): Promise<void> {
    const { runner } = this.needs;
    const calls = this.#of("onEdit").flatMap(({ owner, item: hook }) =>
      entries.map((entry) =>
        runner.notify("onEdit", owner, () => hook(entry, this.#observerChat(conversation, owner))),
      ),
    );
    await runner.observe("onEdit", Promise.all(calls));
  }

  afterTurn(result: TurnResult, view: TurnView): void {
    const { runner } = this.needs;
    const calls = this.#of("afterTurn").map(({ owner, item: hook }) =>
      runner.callLazily("afterTurn", owner, undefined, (bound) => hook(result, view(owner, bound))),
    );
    void runner.observe("afterTurn", Promise.all(calls));
  }

  /** Undefined if the timer's plugin is not running. */
  async onTimer(
    conversation: Conversation,
    { owner, timer }: { owner: string; timer: DueTimer },
    binding: HandleOptions & Pick<TimerScope, "startTurn">,
  ): Promise<TimerOutcome | undefined> {
    const { runner, handles } = this.needs;
    const handler = this.#of("onTimer").find((part) => part.owner === owner)?.item;
    if (!handler) return undefined;
    const chat = handles.chat(conversation, owner, binding);
    // /stop ends the turn alone: the handler must go on, or a repeating timer would never be set again.
    const outcome = await runner.call(binding.background ? "backgroundTimer" : "onTimer", owner, undefined, (signal) =>
      handler(timer, { chat, signal, startTurn: binding.startTurn }),
    );
    return outcome || {};
  }

  /** Runs a command, a button's action or a list's, for someone whose rights have been checked. */
  act<Result>(
    kind: "command" | "longCommand" | "button" | "list" | "upload",
    {
      conversation,
      owner,
      speaker,
      signal,
    }: { conversation: Conversation; owner: string; speaker: Speaker; signal: AbortSignal },
    action: (scope: Scope) => Result,
  ): Promise<Awaited<Result>> {
    const { runner, handles } = this.needs;
    return runner.call(kind, owner, signal, (bounded) =>
      action({ ...handles.scope(conversation, owner, speaker, { signal: bounded }), speaker }),
    );
  }

  async doctor(): Promise<Finding[]> {
    const findings = this.#of("doctor").map(({ owner, item: check }) =>
      this.needs.runner
        .call("doctor", owner, undefined, check)
        .catch((error: unknown): Finding[] => [
          { name: owner, status: "fail", detail: describeError(error), fix: `Check the settings of plugin ${owner}.` },
        ]),
    );
    return (await Promise.all(findings)).flat();
  }
}
