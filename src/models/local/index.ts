import type { Model } from "../../api/model.ts";
import type { Config } from "../../config/schema.ts";
import { describeError, SetupError } from "../../lib/errors.ts";
import type { Logger } from "../../lib/log.ts";
import type { OnRequest } from "../../lib/on-request/types.ts";
import { HOUR, withDeadline } from "../../lib/time.ts";
import { ModelError } from "../errors.ts";
import type { Launched } from "./launch.ts";
import type { Loaded } from "./messages.ts";
import { historyIn } from "./plan.ts";
import { sourceOf } from "./source.ts";

export interface LocalModelNeeds {
  config: { readonly current: Config };
  onRequest: OnRequest;
  log: Logger;
  /** Fetches nothing. */
  offline?: boolean;
}

interface Run {
  /** The settings that it was started with. */
  key: string;
  cancel: AbortController;
  launching: Promise<Launched>;
  launched?: Launched;
}

export function isLocal({ LLM_PROVIDER }: Config): boolean {
  return LLM_PROVIDER === "local";
}

/** What can be told without loading anything. Throws `SetupError`. */
export function checkLocalModel(config: Config): void {
  if (isLocal(config)) sourceOf(config.LLM_MODEL);
}

/** The model on this machine. Its process is started for whoever needs it and finds none, and there is only ever one. */
export class LocalModel {
  #run: Run | undefined;
  #retired: Promise<unknown> = Promise.resolve();
  #loaded: Loaded | undefined;
  readonly #closing = new AbortController();

  constructor(private readonly needs: LocalModelNeeds) {}

  /** What the model that was last loaded has room for. */
  get limits(): { turns: number; historyTokens: number } {
    return { turns: this.#loaded?.turns ?? 1, historyTokens: this.#loaded ? historyIn(this.#loaded.window) : Infinity };
  }

  /** Starts or ends the process, as the config now says. Throws `SetupError`. */
  async follow(): Promise<Loaded | undefined> {
    const config = this.needs.config.current;
    if (isLocal(config)) return (await this.#running(config)).loaded;
    await this.#retire();
    return undefined;
  }

  /** Ends the process for good, and waits for no answer. */
  close(): Promise<void> {
    this.#closing.abort(new SetupError("the bot is shutting down"));
    return this.#retire();
  }

  /** Cuts a download short, and lets answers end. */
  async #retire(): Promise<void> {
    const run = this.#run;
    this.#run = undefined;
    run?.cancel.abort(new ModelError("transient", "the model was stopped"));
    if (run) this.#retired = run.launching.then(({ engine }) => engine.finish(this.#closing.signal)).catch(() => {});
    await this.#retired;
  }

  #running(config: Config): Promise<Launched> {
    this.#closing.signal.throwIfAborted();
    const key = JSON.stringify([config.LLM_MODEL, config.CONTEXT_MAX_TOKENS]);
    if (this.#run?.key === key && this.#run.launched?.engine.isAlive !== false) return this.#run.launching;
    const cancel = new AbortController();
    // Two models may not fit in the memory together.
    const launching = this.#retire().then(async () =>
      (await import("./launch.ts")).launch(this.needs, config, { signal: cancel.signal, offline: this.needs.offline }),
    );
    const run: Run = { key, cancel, launching };
    this.#run = run;
    launching.then(
      (launched) => {
        run.launched = launched;
        this.#loaded = launched.loaded;
      },
      () => {
        if (this.#run === run) this.#run = undefined;
      },
    );
    return launching;
  }

  /** A model without retries. */
  model(config: Config): Model {
    return {
      complete: async (request) => {
        // A turn that began before a reload must not swap the old weights back in.
        const { current } = this.needs.config;
        const running = (): Promise<Launched> => this.#running(isLocal(current) ? current : config);
        try {
          const { engine } = await withDeadline(HOUR, request.signal, running).catch((error: unknown) => {
            request.signal.throwIfAborted();
            throw new ModelError(error instanceof SetupError ? "missing" : "transient", describeError(error));
          });
          return await engine.complete(request, config);
        } finally {
          if (!isLocal(this.needs.config.current)) void this.#retire();
        }
      },
    };
  }
}
