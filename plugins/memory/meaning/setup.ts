// Which embedding model the config names, and whether it works.
import { describeError, type Finding, NotFetched } from "skald-bot/plugin";
import type { MemoryHost } from "../config.ts";
import { type Embedder, endpointEmbedder } from "./embedder.ts";
import { LocalEmbedder } from "./local/embedder.ts";

const DEFAULT_LOCAL_MODEL = "ibm-granite/granite-embedding-107m-multilingual";

export function embedderOf(host: MemoryHost, stopping: AbortSignal): Embedder | undefined {
  const { MEMORY_EMBEDDING_PROVIDER, MEMORY_EMBEDDING_API_BASE: baseUrl, MEMORY_EMBEDDING_MODEL: model } = host.config;
  if (MEMORY_EMBEDDING_PROVIDER === "local") return new LocalEmbedder(host, model ?? DEFAULT_LOCAL_MODEL, stopping);
  return baseUrl && model ? endpointEmbedder(host, baseUrl, model) : undefined;
}

export async function examineEmbeddings(host: MemoryHost, signal: AbortSignal): Promise<Finding> {
  const name = "embeddings";
  const { config } = host;
  const done = new AbortController();
  const embedder = embedderOf(host, done.signal);
  if (!embedder) {
    if (!(config.MEMORY_EMBEDDING_API_BASE || config.MEMORY_EMBEDDING_API_KEY || config.MEMORY_EMBEDDING_MODEL))
      return { name, status: "skip", detail: "MEMORY_EMBEDDING_API_BASE is not set" };
    const fix = "Set both MEMORY_EMBEDDING_API_BASE and MEMORY_EMBEDDING_MODEL, or MEMORY_EMBEDDING_PROVIDER=local.";
    return { name, status: "warn", detail: "they are off, being only partly set up", fix };
  }
  try {
    await embedder.prepare?.({ offline: true });
    const { vectors } = await embedder.embed(["test"], signal);
    return { name, status: "ok", detail: `${embedder.name}, ${vectors[0]?.length} dimensions` };
  } catch (error) {
    const detail = describeError(error);
    if (error instanceof NotFetched) return { name, status: "warn", detail, fix: "The next start fetches it." };
    const keys = embedder.prepare
      ? ""
      : ", MEMORY_EMBEDDING_API_KEY and MEMORY_EMBEDDING_API_BASE, which usually ends in /v1";
    return { name, status: "fail", detail, fix: `Check MEMORY_EMBEDDING_MODEL${keys}.` };
  } finally {
    done.abort();
  }
}
