// The bot's side of the model's process.
import { type ChildProcess, fork } from "node:child_process";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { Completion, ModelRequest } from "../../api/model.ts";
import type { Config } from "../../config/schema.ts";
import { SetupError } from "../../lib/errors.ts";
import type { Logger } from "../../lib/log.ts";
import { oneLine } from "../../lib/text/clip.ts";
import { DeadlineError, HOUR, MINUTE, withDeadline } from "../../lib/time.ts";
import { type Exchange, modelOver, type RawAnswer } from "../adapter.ts";
import { withUniqueIds } from "../calls.ts";
import { ModelError } from "../errors.ts";
import type { Answer, FromWorker, Load, Loaded, Question, ToWorker } from "./messages.ts";
import { questionOf } from "./question.ts";

const LOAD_DEADLINE = 10 * MINUTE;
const LAST_WORDS_CHARS = 300;

/** The built one, also where the bot runs from its sources. */
function workerPath(): string {
  return join(createRequire(import.meta.url).resolve("skald-bot/package.json"), "../dist/local-model.js");
}

export class Engine {
  readonly #child: ChildProcess;
  readonly #listeners = new Set<(message: FromWorker) => void>();
  /** Resolves with the reason, once the process is gone. */
  readonly #ended: Promise<string>;
  readonly #working = new Set<Promise<unknown>>();
  #endedBecause: string | undefined;
  #nextId = 1;

  constructor(log: Logger) {
    this.#child = fork(workerPath(), { execArgv: [], stdio: ["ignore", "ignore", "pipe", "ipc"] });
    let lastWords = "";
    this.#child.stderr?.on("data", (data) => {
      lastWords = (lastWords + data).slice(-LAST_WORDS_CHARS);
    });
    this.#child.on("message", (message: FromWorker) => {
      for (const listener of this.#listeners) listener(message);
    });
    this.#ended = new Promise((resolve) => {
      const end = (how: string): void => {
        if (!this.#endedBecause) log.warn({ cause: how }, "the local model's process ended");
        this.#endedBecause ??= `The model's process ended: ${how}`;
        for (const listener of this.#listeners) listener({ kind: "unloadable", cause: this.#endedBecause });
        resolve(this.#endedBecause);
      };
      this.#child.on("error", (error) => end(error.message));
      this.#child.on("close", (code, signal) =>
        end(
          signal === "SIGKILL"
            ? "it was killed, as the system does when there is too little memory"
            : oneLine(`${signal ?? `exit code ${code}`} ${lastWords}`),
        ),
      );
    });
  }

  get isAlive(): boolean {
    return this.#endedBecause === undefined;
  }

  /** If the process has gone, its `close` says why. */
  #send(message: ToWorker): void {
    this.#child.send(message, () => {});
  }

  /** Sends a message, and listens until `hear` gives a result or throws. */
  async #converse<Result>(
    first: ToWorker,
    signal: AbortSignal,
    hear: (message: FromWorker) => Result | undefined,
  ): Promise<Result> {
    let listener = (_message: FromWorker): void => {};
    try {
      return await new Promise<Result>((resolve, reject) => {
        listener = (message) => {
          try {
            const result = hear(message);
            if (result) resolve(result);
          } catch (error) {
            reject(error);
          }
        };
        signal.addEventListener("abort", () => reject(signal.reason));
        this.#listeners.add(listener);
        if (this.#endedBecause) listener({ kind: "unloadable", cause: this.#endedBecause });
        else this.#send(first);
      });
    } finally {
      this.#listeners.delete(listener);
    }
  }

  /** Throws `SetupError`. */
  async load(load: Load, stop: AbortSignal): Promise<Loaded> {
    try {
      return await withDeadline(LOAD_DEADLINE, stop, (signal) =>
        this.#converse({ kind: "load", load }, signal, (message) => {
          if (message.kind === "unloadable") throw new SetupError(`Cannot load ${load.modelPath}. ${message.cause}`);
          return message.kind === "loaded" ? message.loaded : undefined;
        }),
      );
    } catch (error) {
      await this.kill();
      throw error instanceof DeadlineError ? new SetupError(`Loading ${load.modelPath} ${error.message}.`) : error;
    }
  }

  #ask(question: Question, { signal, progress }: Exchange): Promise<Answer> {
    const id = this.#nextId++;
    let text = "";
    return this.#converse({ kind: "ask", id, question }, signal, (message) => {
      if (message.kind === "unloadable") throw new ModelError("transient", message.cause);
      const own = "id" in message && message.id === id ? message : undefined;
      if (own?.kind === "failure") throw new ModelError(own.failure, own.cause);
      if (own?.kind === "answer") return own.answer;
      text += own?.text ?? "";
      // Work on any question counts, or one that waits its turn would time out.
      progress(text, own?.text.length ?? 0);
      return undefined;
    }).finally(() => this.#send({ kind: "stop", id }));
  }

  async complete(request: ModelRequest, config: Config): Promise<Completion> {
    const protocol = async (_: ModelRequest, exchange: Exchange): Promise<RawAnswer> => {
      const { text, calls, usage, truncated } = await this.#ask(questionOf(request, config), exchange);
      const unnamed = calls.map((call) => ({ ...call, id: "" }));
      return { text, usage, calls: withUniqueIds(unnamed, request), finish: truncated ? "length" : "stop" };
    };
    const options = { endpoint: { baseUrl: "", model: "" }, timeoutSeconds: config.LLM_TIMEOUT };
    const work = modelOver(protocol, "local", options).complete(request);
    this.#working.add(work);
    try {
      return await work;
    } catch (error) {
      // A process that has said nothing for so long hangs.
      if (error instanceof ModelError && error.failure === "timeout") await this.kill();
      throw error;
    } finally {
      this.#working.delete(work);
    }
  }

  /** Lets the answers that are under way end first, unless the signal aborts. */
  async finish(signal: AbortSignal): Promise<void> {
    await withDeadline(HOUR, signal, () => Promise.allSettled(this.#working)).catch(() => {});
    await this.kill();
  }

  async kill(): Promise<void> {
    this.#endedBecause ??= "The model was stopped";
    this.#child.kill("SIGKILL");
    await this.#ended;
  }
}
