// An embedding endpoint as a stand-in. Like real ones, it refuses too many texts, an empty one and one that is too long.
import { embed } from "../../services/support/openviking-models.ts";
import { sendJson, serve } from "../../support/helpers.ts";

const KEY = "sk-embedding-key-0001";
const [MAX_TEXTS, MAX_CHARS] = [10, 500];

export async function startEmbeddings() {
  const endpoint = { state: "up", texts: [] as string[], tokens: 0, env: {}, onTexts: async (_texts: string[]) => {} };
  const origin = await serve(async ({ url, headers, body }, response) => {
    const refuse = (status: number, message: string) => sendJson(response, status, { error: { message } });
    if (endpoint.state === "hanging") return;
    if (endpoint.state === "down") return refuse(503, "overloaded");
    if (url !== "/v1/embeddings") return refuse(404, "no such route");
    if (headers.authorization !== `Bearer ${KEY}`) return refuse(401, "Incorrect API key provided");
    const { model, input } = JSON.parse(body.toString());
    const isBad = (text: string) => !text || text.length > MAX_CHARS || text.includes("forbidden");
    if (input.length > MAX_TEXTS || input.some(isBad)) return refuse(400, "invalid input");
    await endpoint.onTexts(input);
    endpoint.texts.push(...input);
    endpoint.tokens += 100 * input.length;
    const vectorOf = (text: string) => (model === "mirrored" ? embed(text).reverse() : embed(text));
    const data = input.map((text: string, index: number) => ({ index, embedding: vectorOf(text) })).reverse();
    sendJson(response, 200, { data, usage: { prompt_tokens: 100 * input.length } });
  });
  endpoint.env = {
    MEMORY_EMBEDDING_API_BASE: `${origin}/v1`,
    MEMORY_EMBEDDING_API_KEY: KEY,
    MEMORY_EMBEDDING_MODEL: "plain",
  };
  return endpoint;
}
