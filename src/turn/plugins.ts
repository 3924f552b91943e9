import { Toolbox } from "../agent/toolbox.ts";
import type { PluginParts, Tool, TurnResult } from "../api/contract.ts";
import type { Turn } from "../api/scope.ts";
import { scopeFor } from "../host/chat.ts";
import type { Owned } from "../host/registry.ts";
import { specOf } from "../host/tool-spec.ts";
import { permitTool, toolsFor } from "../host/tools.ts";
import type { Job } from "../inbox/job.ts";
import { describeError } from "../lib/errors.ts";
import { MINUTE, SECOND, withDeadline } from "../lib/time.ts";
import type { Question } from "./question.ts";

const HOOK_DEADLINE = 5 * SECOND;
const AFTER_TURN_DEADLINE = 15 * MINUTE;
const TOOL_TIMEOUT_SECONDS = 60;

/** The plugins' part in one turn. */
export class TurnPlugins {
  /** Lines for /why. */
  readonly notes: string[] = [];
  readonly #tools: Owned<Tool>[];
  readonly #views = new Map<string, Turn>();

  constructor(
    private readonly job: Job,
    private readonly question: Question,
  ) {
    this.#tools = toolsFor(job.place, question.kind);
  }

  /** The turn as one plugin sees it. */
  #view(owner: string, signal: AbortSignal = this.job.signal): Turn {
    const { kind, sender, text, attachments, messageId, entry } = this.question;
    const view = this.#views.get(owner) ?? {
      ...scopeFor(this.job.place, owner, sender, signal, this.job.id),
      kind,
      text,
      attachments,
      messageId,
      entryId: entry?.id,
      maxResultChars: this.job.place.runtime.config.TOOL_RESULT_MAX_CHARS,
      hasTool: (name: string) => this.#tools.some(({ item }) => item.name === name),
      note: (line: string) => void this.notes.push(this.job.place.redact(line)),
    };
    this.#views.set(owner, view);
    return { ...view, signal };
  }

  /** Nothing of a guest's turn may reach a plugin that could keep it. */
  #hooks<Name extends keyof PluginParts>(name: Name): Owned<NonNullable<PluginParts[Name]>>[] {
    return this.question.kind === "guest" ? [] : this.job.place.runtime.registry.parts(name);
  }

  /** A hook that fails or is slow costs only its own part. */
  async #ask(owner: string, what: string, hook: (turn: Turn) => unknown): Promise<string | undefined> {
    const { place, signal } = this.job;
    try {
      const text = await withDeadline(HOOK_DEADLINE, signal, (bounded) => hook(this.#view(owner, bounded)));
      return text ? place.redact(String(text)) : undefined;
    } catch (err) {
      if (!signal.aborted) place.runtime.log.warn({ plugin: owner, err }, `${what} failed`);
      return undefined;
    }
  }

  toolbox(): Toolbox {
    const { place } = this.job;
    const { config, log } = place.runtime;
    // Permits are given one after another, so that a round's calls start in the order in which they were made.
    let permits: Promise<unknown> = Promise.resolve();
    const tools = this.#tools.map(({ owner, item: tool }) => ({
      spec: specOf(tool),
      parameters: tool.parameters,
      timeoutSeconds: tool.timeoutSeconds ?? TOOL_TIMEOUT_SECONDS,
      maxResultChars: Math.min(tool.maxResultChars ?? Infinity, config.TOOL_RESULT_MAX_CHARS),
      run: async (args: unknown, signal: AbortSignal) => {
        const permit = permits.then(() => permitTool(place, tool, this.question.sender));
        permits = permit.catch(() => {});
        await permit;
        signal.throwIfAborted();
        return tool.run(args, this.#view(owner, signal));
      },
    }));
    const [keeper] = this.#hooks("keepResult");
    return new Toolbox(tools, {
      redact: (text) => place.redact(text),
      keep: async (tool, text) =>
        keeper && this.#ask(keeper.owner, "keepResult", (turn) => keeper.item({ tool, text }, turn)),
      onError: (tool, err) =>
        log.debug({ chat: place.chatId, tool, err: place.redact(describeError(err)) }, "a tool call failed"),
    });
  }

  /** What the plugins add to the prompt. */
  async gather(hook: "instructions" | "context"): Promise<string[]> {
    const texts = await Promise.all(this.#hooks(hook).map(({ owner, item }) => this.#ask(owner, hook, item)));
    return texts.filter((text) => text !== undefined);
  }

  afterTurn(result: TurnResult): void {
    const { background } = this.job.place.runtime;
    for (const { owner, item: hook } of this.#hooks("afterTurn")) {
      background.run(`${owner}.afterTurn`, () =>
        withDeadline(AFTER_TURN_DEADLINE, undefined, (signal) => hook(result, this.#view(owner, signal))),
      );
    }
  }
}
