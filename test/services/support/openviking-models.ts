// The embedding and chat models that OpenViking calls, as a loopback stand-in.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { sendJson } from "../../support/helpers.ts";

/** That of all-MiniLM-L6-v2, so that a real model can take the stand-in's place. */
export const DIMENSION = 384;
/** Words that the stand-in takes to mean the same, which lets a test find by meaning what shares no word. */
const SYNONYMS = { automobile: "car", physician: "doctor", beverage: "tea" };

export function embed(text: string) {
  const vector = new Array(DIMENSION).fill(0);
  vector[0] = 0.01;
  for (const word of text.toLowerCase().match(/\p{sc=Han}|[a-z0-9]{3,}/gu) ?? []) {
    let hash = 7;
    for (const character of SYNONYMS[word] ?? word) hash = (hash * 131 + character.codePointAt(0)) % 1_000_003;
    vector[hash % DIMENSION]++;
  }
  const length = Math.hypot(...vector);
  return vector.map((value) => value / length);
}

export async function startModels(chatKey: string) {
  const models = {
    url: "",
    /** The whole prompt of each chat request. */
    prompts: [] as string[],
    refusesEmbeddings: false,
    extract: (_prompt: string): object => ({}),
    summarise: (_prompt: string) => "# Summary\n\nOpenViking's summary.",
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };

  function answer(path: string, body) {
    if (path.endsWith("/embeddings")) {
      const data = [body.input].flat().map((text, index) => ({ index, embedding: embed(text) }));
      return { data, usage: { prompt_tokens: 5, total_tokens: 5 } };
    }
    const prompt = JSON.stringify(body.messages);
    models.prompts.push(prompt);
    const content = prompt.includes("page_id") ? JSON.stringify(models.extract(prompt)) : models.summarise(prompt);
    return {
      choices: [{ index: 0, message: { role: "assistant", content }, finish_reason: "stop" }],
      usage: { prompt_tokens: 700, completion_tokens: 70, total_tokens: 770 },
    };
  }

  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => undefined);
    if (!body) return response.writeHead(400).end();
    const isRefused = request.url.endsWith("/embeddings")
      ? models.refusesEmbeddings
      : chatKey && request.headers.authorization !== `Bearer ${chatKey}`;
    if (isRefused) return sendJson(response, 401, { error: { message: "Incorrect API key provided" } });
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(answer(request.url, body)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  models.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return models;
}
