// An embedding model on this machine, in a process of its own. It and its runtime are fetched at first use.
import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { dirname, isAbsolute, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import PQueue from "p-queue";
import { MINUTE, withDeadline } from "skald-bot/plugin";
import type { MemoryHost } from "../../config.ts";
import type { Embedded, Embedder } from "../embedder.ts";
import type { Answer, Job } from "./types.ts";

const PROGRAM = fileURLToPath(new URL("./embedding-worker.js", import.meta.url));
const RUNTIME = { name: "onnxruntime-node", version: "1.31.1" };
const TOKENIZERS = { name: "@huggingface/tokenizers", version: "0.2.0" };
const FILES = ["config.json", "1_Pooling/config.json", "tokenizer_config.json", "tokenizer.json", "model.safetensors"];

/** Its next message. Ends the process if that does not come, so that the next text gets a new one. */
async function answerOf(child: ChildProcess): Promise<Answer> {
  const done = new AbortController();
  const exit = once(child, "exit", done).then(([code, signal]) => [{ error: `it ended with ${signal ?? code}` }]);
  try {
    const [answer] = await withDeadline(2 * MINUTE, undefined, () =>
      Promise.race([once(child, "message", done), exit]),
    );
    if (answer.error) throw new Error(`The embedding model failed: ${answer.error}`);
    return answer;
  } catch (error) {
    child.kill();
    throw error;
  } finally {
    done.abort();
  }
}

export class LocalEmbedder implements Embedder {
  /** One text at a time, so that a question waits for no batch. */
  readonly #queue = new PQueue({ concurrency: 1 });
  #child: Promise<ChildProcess> | undefined;

  /** `name` is a Hugging Face repository, or the path of a folder. */
  constructor(
    private readonly host: MemoryHost,
    readonly name: string,
    private readonly stopping: AbortSignal,
  ) {}

  async #launch(offline?: boolean): Promise<ChildProcess> {
    const { onRequest } = this.host;
    const options = { signal: this.stopping, offline };
    const isFolder = isAbsolute(this.name) || this.name.startsWith(".");
    const [config = ""] = isFolder ? [] : await onRequest.files(this.name.replace(/^hf:/, ""), () => FILES, options);
    const job: Job = {
      folder: isFolder ? resolve(this.name) : dirname(config),
      runtime: await onRequest.package(RUNTIME, options),
      tokenizers: await onRequest.package(TOKENIZERS, options),
    };
    // It needs none of the bot's keys.
    const child = fork(PROGRAM, [JSON.stringify(job)], {
      env: {},
      execArgv: [],
      stdio: "ignore",
      signal: this.stopping,
    });
    // Stopping, and a text sent to a process that has just ended, are told as errors. Its exit follows.
    child.on("error", () => {});
    await answerOf(child);
    return child.on("exit", () => this.#forget());
  }

  #forget(): void {
    this.#child = undefined;
  }

  prepare({ offline }: { offline?: boolean } = {}): Promise<ChildProcess> {
    this.#child ??= this.#launch(offline).catch((error: unknown) => {
      this.#forget();
      throw error;
    });
    return this.#child;
  }

  async embed(texts: string[], signal: AbortSignal): Promise<Embedded> {
    const embedded = { vectors: [] as number[][], tokens: 0 };
    for (const text of texts) {
      const run = async (): Promise<Answer> => {
        // The queue is not given the signal: it would send the next text while this one's answer is still to come.
        signal.throwIfAborted();
        const child = await this.prepare();
        child.send(text);
        return answerOf(child);
      };
      const { vector, tokens } = await this.#queue.add(run, { priority: -texts.length });
      embedded.vectors.push(vector);
      embedded.tokens += tokens;
    }
    return embedded;
  }
}
