import { Toolbox } from "../agent/toolbox.ts";
import type { AnswerPart, TurnResult } from "../api/contract.ts";
import type { ToolCall } from "../api/model.ts";
import type { Chat } from "../api/scope.ts";
import type { HandleOptions } from "../host/chat.ts";
import type { Handles } from "../host/handles.ts";
import type { Hooks, TurnView } from "../host/hooks.ts";
import { unwrapped } from "../host/tool-search.ts";
import type { ChatTool, Tools } from "../host/tools.ts";
import type { Job } from "../inbox/job.ts";
import { describeError } from "../lib/errors.ts";
import type { Logger } from "../lib/log.ts";
import { Gestures } from "./gestures.ts";
import type { Question } from "./question.ts";

export interface TurnPluginsNeeds {
  tools: Tools;
  hooks: Hooks;
  handles: Handles;
  log: Logger;
}

/** The plugins' part in one turn. Nothing of a guest's turn reaches a hook, which could keep it. */
export class TurnPlugins {
  /** Lines for /why. */
  readonly notes: string[] = [];
  readonly #tools: ChatTool[];
  readonly #options: HandleOptions;
  readonly #chats = new Map<string, Chat>();
  readonly gestures: Gestures = new Gestures(
    (call) => this.meant(call),
    (name) => this.#tools.some(({ item, spec }) => item.gesture && spec.name === name),
  );

  constructor(
    private readonly needs: TurnPluginsNeeds,
    private readonly job: Job,
    private readonly question: Question,
  ) {
    this.#tools = needs.tools.offeredIn(job.conversation, question.kind);
    this.#options = { turnId: job.id, background: job.isBackground || question.kind === "unasked" };
  }

  get #hooks(): Hooks | undefined {
    return this.question.kind === "guest" ? undefined : this.needs.hooks;
  }

  /** A plugin gets the same `chat` throughout a turn, and may know the turn by it. */
  readonly #view: TurnView = (owner, bound) => {
    const { conversation } = this.job;
    const { kind, sender, text, attachments, recentAttachments = [], messageId, entries } = this.question;
    const scope = this.needs.handles.scope(conversation, owner, sender, bound, this.#options);
    const chat = this.#chats.get(owner) ?? scope.chat;
    this.#chats.set(owner, chat);
    // Spreading the scope would make its signal.
    return Object.assign(scope, {
      chat,
      kind,
      text,
      attachments,
      recentAttachments,
      messageId,
      entryId: entries?.[0]?.id,
      maxResultChars: conversation.config.TOOL_RESULT_MAX_CHARS,
      hasTool: (name: string) => this.offers(name),
      end: () => this.gestures.end(),
      note: (line: string) => void this.notes.push(conversation.redact(line)),
    });
  };

  offers(name: string): boolean {
    return this.#tools.some(({ item, spec }) => item.name === name || spec.name === name);
  }

  /** A call through the tool search counts, and is shown, as a call of the tool that it names. */
  readonly meant = (call: ToolCall): ToolCall =>
    this.#tools.some(({ spec, isSearch }) => spec.name === call.name && !isSearch) ? call : unwrapped(call);

  toolbox(): Toolbox {
    const { conversation, signal } = this.job;
    const redact = (text: string): string => conversation.redact(text);
    return new Toolbox(this.needs.tools.bind(this.#tools, conversation, this.question.sender, this.#view), {
      redact,
      meant: this.meant,
      keep: async (tool, text) => this.#hooks?.keepResult({ tool, text }, this.#view, signal),
      onError: (tool, err) =>
        this.needs.log.debug(
          { chat: conversation.chatId, tool, err: redact(describeError(err)) },
          "a tool call failed",
        ),
    });
  }

  async present(answer: string): Promise<AnswerPart[] | undefined> {
    return this.#hooks?.present(answer, this.#view, this.job.signal);
  }

  /** What the plugins add to the prompt. */
  async gather(hook: "instructions" | "context"): Promise<string[]> {
    return this.#hooks?.promptParts(hook, this.job.conversation, this.#view, this.job.signal) ?? [];
  }

  afterTurn(result: TurnResult): void {
    this.#options.background = true;
    this.#hooks?.afterTurn(result, this.#view);
  }
}
