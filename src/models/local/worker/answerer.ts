import PQueue from "p-queue";
import type { Answer, Question } from "../messages.ts";
import type { Weights } from "./load.ts";
import type { ChatWrapper, Sequence } from "./runtime-types.ts";

/** The runtime adds a few tokens of its own, and would drop the start of a prompt that then no longer fits. */
const MARGIN_TOKENS = 32;
const SHORTEST_ROOM = 256;
/** Any two prompts may begin with this many of the same. */
const CHANCE_TOKENS = 32;
const TOP_P = 0.8;

export class Overflow extends Error {}

/** Answers as many questions at once as there are windows, and the rest in their order. */
export class Answerer {
  /** In the order in which they were last used. */
  readonly #idle: Set<Sequence>;
  readonly #queue: PQueue;

  constructor(private readonly weights: Weights) {
    this.#idle = new Set(weights.sequences);
    this.#queue = new PQueue({ concurrency: weights.sequences.length });
  }

  /** `onProgress` gets each new piece of the answer, and "" for any other step. */
  async answer(question: Question, signal: AbortSignal, onProgress: (text: string) => void): Promise<Answer> {
    const { wrapper, tokenizer, loaded } = this.weights;
    // The runtime would show the model the grammar's schemas, which are long and have no descriptions.
    const chatWrapper: ChatWrapper = Object.create(wrapper);
    chatWrapper.generateContextState = (options) =>
      wrapper.generateContextState({ ...options, availableFunctions: question.tools });
    const prompt = chatWrapper.generateContextState({ chatHistory: question.history }).contextText.tokenize(tokenizer);
    const maxTokens = Math.min(question.maxTokens, loaded.window - prompt.length - MARGIN_TOKENS);
    if (maxTokens < Math.min(question.maxTokens, SHORTEST_ROOM))
      throw new Overflow(`a prompt of ${prompt.length} tokens leaves no room in the window of ${loaded.window}`);

    return this.#queue.add(async () => {
      signal.throwIfAborted();
      const sequence = this.#closestTo(prompt);
      this.#idle.delete(sequence);
      try {
        const cached = await this.#read(sequence, prompt, signal, onProgress);
        const written = await this.#write(sequence, chatWrapper, { ...question, maxTokens }, signal, onProgress);
        const { output, ...answer } = written;
        return { ...answer, usage: { input: prompt.length, cached, output } };
      } finally {
        this.#idle.add(sequence);
      }
    });
  }

  /** The idle window that has the most of the prompt's start or, if none has any to speak of, has rested longest. */
  #closestTo(prompt: number[]): Sequence {
    const shared = (one: Sequence): number =>
      Math.max(one.compareContextTokens(prompt).firstDifferentIndex, CHANCE_TOKENS);
    return [...this.#idle].reduce((best, one) => (shared(one) > shared(best) ? one : best));
  }

  /** In steps, since it can take minutes in which `/stop` must work. Returns how many tokens were there already. */
  async #read(sequence: Sequence, prompt: number[], signal: AbortSignal, onProgress: (text: "") => void) {
    // The answer's first token comes from reading the last one.
    const start = prompt.slice(0, -1);
    await sequence.adaptStateToTokens(start, false);
    const cached = sequence.nextTokenIndex;
    for (let at = cached; at < start.length; at += this.weights.batchSize) {
      await sequence.evaluateWithoutGeneratingNewTokens(start.slice(at, at + this.weights.batchSize));
      signal.throwIfAborted();
      onProgress("");
    }
    return cached;
  }

  async #write(
    sequence: Sequence,
    chatWrapper: ChatWrapper,
    { history, grammars, maxTokens, temperature }: Question,
    signal: AbortSignal,
    onProgress: (text: string) => void,
  ): Promise<Omit<Answer, "usage"> & { output: number }> {
    const chat = new this.weights.runtime.LlamaChat({ contextSequence: sequence, chatWrapper });
    const before = sequence.tokenMeter.usedOutputTokens;
    try {
      const { response, functionCalls, metadata } = await chat.generateResponse(history, {
        signal,
        functions: grammars,
        maxTokens,
        temperature,
        topP: TOP_P,
        // On a CPU, thinking first would keep a chat waiting for minutes.
        budgets: { thoughtTokens: 0 },
        onResponseChunk: ({ type, text }) => onProgress(type ? "" : text),
        onFunctionCallParamsChunk: () => onProgress(""),
      });
      return {
        text: response,
        calls: (functionCalls ?? []).map((call) => ({
          name: call.functionName,
          arguments: JSON.stringify(call.params),
        })),
        output: sequence.tokenMeter.usedOutputTokens - before,
        truncated: metadata.stopReason === "maxTokens",
      };
    } finally {
      chat.dispose();
    }
  }
}
