import { Toolbox } from "../agent/toolbox.ts";
import type { TurnResult } from "../host/contract.ts";
import type { Turn } from "../host/scope.ts";
import { specOf } from "../host/tool-spec.ts";
import type { Job } from "../router/job.ts";
import { MINUTE, SECOND, withDeadline } from "../util/time.ts";
import type { Question } from "./question.ts";

const PROMPT_HOOK_DEADLINE = 5 * SECOND;
const AFTER_TURN_DEADLINE = 15 * MINUTE;
const TOOL_TIMEOUT_SECONDS = 60;

/** The plugins' part in one turn. */
export class TurnPlugins {
  /** Lines for /why. */
  readonly notes: string[] = [];
  readonly #views = new Map<string, Turn>();

  constructor(
    private readonly job: Job,
    private readonly question: Question,
  ) {}

  /** The turn as one plugin sees it. */
  #view(owner: string, signal: AbortSignal = this.job.signal): Turn {
    const { sender, text, attachments, entry } = this.question;
    const view = this.#views.get(owner) ?? {
      ...this.job.place.scope(owner, sender, signal, this.job.id),
      text,
      attachments,
      messageId: entry?.messageId,
      note: (line: string) => void this.notes.push(this.job.place.redact(line)),
    };
    this.#views.set(owner, view);
    return { ...view, signal };
  }

  toolbox(): Toolbox {
    const { place } = this.job;
    const { config, registry, log } = place.runtime;
    const offered = (config.TEXT_TOOL_ENABLED ? registry.tools : []).filter(
      ({ owner, item }) => item.offered?.(this.#view(owner)) ?? true,
    );
    const tools = offered.map(({ owner, item: tool }) => ({
      spec: specOf(tool),
      parameters: tool.parameters,
      timeoutSeconds: tool.timeoutSeconds ?? TOOL_TIMEOUT_SECONDS,
      maxResultChars: Math.min(tool.maxResultChars ?? Infinity, config.TOOL_RESULT_MAX_CHARS),
      run: (args: unknown, signal: AbortSignal) => tool.run(args, this.#view(owner, signal)),
    }));
    return new Toolbox(tools, {
      redact: (text) => place.redact(text),
      onError: (tool, err) => log.debug({ chat: place.chatId, tool, err }, "a tool call failed"),
    });
  }

  /** What the plugins add to the prompt. One that fails or is slow costs only its own part. */
  async gather(hook: "instructions" | "context"): Promise<string[]> {
    const { place, signal } = this.job;
    const { registry, log } = place.runtime;
    const texts = registry.parts(hook).map(({ owner, item }) =>
      withDeadline(PROMPT_HOOK_DEADLINE, signal, (bounded) => item(this.#view(owner, bounded))).catch(
        (err: unknown) => {
          if (!signal.aborted) log.warn({ plugin: owner, err }, `${hook} failed`);
        },
      ),
    );
    return (await Promise.all(texts)).flatMap((text) => (text ? [place.redact(text)] : []));
  }

  afterTurn(result: TurnResult): void {
    const { registry, background } = this.job.place.runtime;
    for (const { owner, item: hook } of registry.parts("afterTurn")) {
      background.run(`${owner}.afterTurn`, () =>
        withDeadline(AFTER_TURN_DEADLINE, undefined, (signal) => hook(result, this.#view(owner, signal))),
      );
    }
  }
}
