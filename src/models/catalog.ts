// The servers that the first start offers by name, and their models.
import * as z from "zod";
import { setting } from "../api/setting.ts";
import type { Provider } from "../config/schema.ts";
import { SetupError } from "../lib/errors.ts";
import { readBody } from "../lib/net/body.ts";
import type { Environment, Fetch } from "../lib/net/fetch.ts";
import { SECOND, withDeadline } from "../lib/time.ts";
import { ModelError } from "./errors.ts";

export interface Server {
  name: string;
  provider: Provider;
  baseUrl: string;
}

export interface RunningServer extends Server {
  models: string[];
}

const compatible = (name: string, baseUrl: string): Server => ({ name, provider: "openai_compatible", baseUrl });

export const HOSTED: readonly Server[] = [
  compatible("DeepSeek", "https://api.deepseek.com"),
  { name: "OpenAI", provider: "openai_responses", baseUrl: "https://api.openai.com/v1" },
  { name: "Anthropic", provider: "anthropic", baseUrl: "https://api.anthropic.com/v1" },
  compatible("Gemini", "https://generativelanguage.googleapis.com/v1beta/openai"),
  compatible("OpenRouter", "https://openrouter.ai/api/v1"),
  compatible("Qwen (阿里云百炼)", "https://dashscope.aliyuncs.com/compatible-mode/v1"),
  compatible("Kimi (月之暗面)", "https://api.moonshot.cn/v1"),
  compatible("SiliconFlow (硅基流动)", "https://api.siliconflow.cn/v1"),
];

const USUAL_PORTS = new Map([
  [11434, "Ollama"],
  [1234, "LM Studio"],
  [8080, "llama-server"],
]);

/** Whether it is the usual address of one of those, which the console may name although it is a private one. */
export function isUsualServer(baseUrl: string): boolean {
  return USUAL_PORTS.has(Number(/^http:\/\/(?:127\.0\.0\.1|localhost):(\d+)\/v1$/.exec(baseUrl)?.[1]));
}

const PROBE_PATIENCE = 2 * SECOND;
const LIST_PATIENCE = 15 * SECOND;
const MAX_LIST_BYTES = 10_000_000;
/** A list does not say what its models do, but the names do. */
const NO_CHAT = /embed|rerank|\bbge-|whisper|\btts\b|transcribe|dall-e|gpt-image|imagen|moderation|realtime/i;

const modelList = z.object({ data: z.array(z.object({ id: z.string() })).nullable() });

/** The names of a server's chat models. Throws a `ModelError` of the kind "key" if it refuses the key. */
export async function listModels(
  { provider, baseUrl }: Omit<Server, "name">,
  apiKey: string | undefined,
  fetch: Fetch,
  patience: number = LIST_PATIENCE,
): Promise<string[]> {
  const isAnthropic = provider === "anthropic";
  const url = isAnthropic ? `${baseUrl.replace(/\/v1$/, "")}/v1/models?limit=1000` : `${baseUrl}/models`;
  const headers: Record<string, string> = isAnthropic
    ? { "anthropic-version": "2023-06-01", ...(apiKey && { "x-api-key": apiKey }) }
    : { ...(apiKey && { authorization: `Bearer ${apiKey}` }) };
  const body = await withDeadline(patience, undefined, async (signal) => {
    // A redirect would take the key along to another server.
    const response = await fetch(url, { headers, signal, redirect: "manual" });
    const bytes = await readBody(response, MAX_LIST_BYTES);
    if (response.ok) return new Response(bytes).json().catch(() => undefined);
    throw new ModelError([401, 403].includes(response.status) ? "key" : "refused", `HTTP ${response.status}`);
  });
  const list = modelList.safeParse(body).data;
  if (!list) throw new ModelError("refused", "the answer is not a list of models");
  // Gemini lists its models under a prefix that it does not need.
  const names = (list.data ?? []).map(({ id }) => (baseUrl.endsWith("/openai") ? id.replace(/^models\//, "") : id));
  return [...new Set(names)].filter((name) => /^\P{C}{1,300}$/u.test(name) && !NO_CHAT.test(name));
}

/** The usual ones, unless `SKALD_PROBE_PORTS` names others, or 0 for none. */
export function portsToProbe({ SKALD_PROBE_PORTS }: Environment): number[] {
  const ports = setting
    .list(setting.integer({ max: 65_535 }))
    .default([...USUAL_PORTS.keys()])
    .safeParse(SKALD_PROBE_PORTS);
  if (!ports.success) throw new SetupError("SKALD_PROBE_PORTS must be port numbers, with commas between.");
  return ports.data.filter(Boolean);
}

/** The servers on these loopback ports that have a model to offer. */
export async function findServers(fetch: Fetch, ports: number[]): Promise<RunningServer[]> {
  const found = await Promise.all(
    ports.map(async (port) => {
      const server = compatible(USUAL_PORTS.get(port) ?? `The server on port ${port}`, `http://127.0.0.1:${port}/v1`);
      return { ...server, models: await listModels(server, undefined, fetch, PROBE_PATIENCE).catch(() => []) };
    }),
  );
  return found.filter(({ models }) => models.length);
}
