// The embedding model as a chat uses it: within the chat's budget, and on a scale that is the same for every model.
import { type Chat, describeError, MINUTE, sliceWhole, withDeadline } from "skald-bot/plugin";
import type { Embedder } from "./embedder.ts";
import { cosine, packed, type Vector } from "./vectors.ts";

/** The longest text, and what is tried once that has been refused. */
const [TEXT_CHARS, SHORT_TEXT_CHARS] = [1000, 200];
/** What servers answer to too many texts, or to one that is too long or that a filter refuses. */
const BAD_INPUT = /answered (?:400|413|422|500)/;
/** Remarks on nothing in particular. How close a question is to them is how close it is to anything. */
const PROBES = [
  "Ana: the paint on the fence has dried",
  "Bo: sounds good, see you there",
  "Cy: copper conducts heat better than steel",
  "Di: has anyone read the third chapter?",
  "小林: 今天的云很低",
  "阿杰: 好的，知道了",
];

export class EmbeddingModel {
  #probes: Vector[] | undefined;

  constructor(readonly embedder: Embedder) {}

  #call(chat: Chat, texts: string[], signal: AbortSignal): Promise<Vector[]> {
    const input = texts.map((text) => sliceWhole(chat.redact(text), 0, TEXT_CHARS));
    // A token is seldom under three bytes, in any script.
    const estimate = Math.ceil(Buffer.byteLength(input.join("")) / 3);
    return chat.model.spend({ input: estimate, output: 0, signal }, async (charge) => {
      const { vectors, tokens } = await withDeadline(MINUTE, signal, (bounded) => this.embedder.embed(input, bounded));
      charge({ input: tokens ?? estimate, output: 0, cached: 0 });
      return vectors.map(packed);
    });
  }

  /** The length of its vectors. Only the first time costs a call. */
  async dimension(chat: Chat, signal: AbortSignal): Promise<number> {
    this.#probes ??= await this.#call(chat, PROBES, signal);
    return this.#probes[0]?.length ?? 0;
  }

  async #checked(chat: Chat, texts: string[], signal: AbortSignal): Promise<Vector[]> {
    const dimension = await this.dimension(chat, signal);
    const vectors = await this.#call(chat, texts, signal);
    if (vectors[0]?.length === dimension) return vectors;
    this.#probes = undefined;
    throw new Error("the endpoint has changed the length of its vectors");
  }

  /** `closenessOf` gives 0 for a cosine that unrelated texts have, and 1 for the same text. */
  async question(
    chat: Chat,
    text: string,
    signal: AbortSignal,
  ): Promise<{ vector: Vector; closenessOf(similarity: number): number }> {
    const [vector = new Int8Array()] = await this.#checked(chat, [text], signal);
    const usual = (this.#probes ?? []).reduce((sum, probe) => sum + cosine(vector, probe), 0) / PROBES.length;
    return { vector, closenessOf: (similarity) => (similarity - usual) / Math.max(1 - usual, Number.EPSILON) };
  }

  /** A text that the model refuses gets a vector that is close to nothing, so that it holds up no other. */
  async texts(chat: Chat, texts: string[], signal: AbortSignal): Promise<Vector[]> {
    try {
      return texts.length ? await this.#checked(chat, texts, signal) : [];
    } catch (error) {
      if (!BAD_INPUT.test(describeError(error))) throw error;
      const [half, [first = ""]] = [texts.length >> 1, texts];
      if (half) {
        const start = await this.texts(chat, texts.slice(0, half), signal);
        return [...start, ...(await this.texts(chat, texts.slice(half), signal))];
      }
      if (first.length > SHORT_TEXT_CHARS) return this.texts(chat, [sliceWhole(first, 0, SHORT_TEXT_CHARS)], signal);
      // This throws if the fault is not the text's.
      const [probe] = await this.#checked(chat, PROBES.slice(0, 1), signal);
      return [new Int8Array(probe?.length ?? 0)];
    }
  }
}
