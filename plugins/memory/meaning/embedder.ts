// Where vectors come from: an OpenAI-compatible endpoint, or a model on this machine.
import { callService, z } from "skald-bot/plugin";
import type { MemoryHost } from "../config.ts";

const MAX_ANSWER_BYTES = 16 * 2 ** 20;

export interface Embedded {
  /** One for each text. */
  vectors: number[][];
  /** Missing where the endpoint does not count them. */
  tokens?: number;
}

export interface Embedder {
  /** Vectors of two names cannot be compared. */
  readonly name: string;
  embed(texts: string[], signal: AbortSignal): Promise<Embedded>;
  /** Fetches and loads what it needs, which may take minutes. */
  prepare?(options: { offline?: boolean }): Promise<unknown>;
}

const answerFor = (count: number) =>
  z.object({
    data: z
      .array(z.object({ index: z.int().nullish(), embedding: z.array(z.number()).min(1) }))
      .length(count)
      .refine((data) => new Set(data.map(({ embedding }) => embedding.length)).size === 1),
    usage: z.object({ prompt_tokens: z.number().nullish(), total_tokens: z.number().nullish() }).nullish(),
  });

export function endpointEmbedder({ config, fetch }: MemoryHost, baseUrl: string, model: string): Embedder {
  const access = { baseUrl: baseUrl.replace(/\/embeddings$/, ""), apiKey: config.MEMORY_EMBEDDING_API_KEY, fetch };
  return {
    name: model,
    async embed(input, signal) {
      const call = { path: "/embeddings", body: { model, input }, maxBytes: MAX_ANSWER_BYTES, signal };
      const { data, usage } = await callService(access, { ...call, answer: answerFor(input.length) });
      const vectors = data.sort((a, b) => (a.index ?? 0) - (b.index ?? 0)).map(({ embedding }) => embedding);
      return { vectors, tokens: usage?.prompt_tokens || usage?.total_tokens || undefined };
    },
  };
}
