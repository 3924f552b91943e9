// OpenViking's HTTP API: its envelope, its errors and its tasks.
import { clip, type Fetch, readBody, SECOND, withDeadline, z } from "skald-bot/plugin";

const DEADLINE = 30 * SECOND;
const HEALTH_DEADLINE = 5 * SECOND;
const MAX_BYTES = 16 * 2 ** 20;
const MAX_ENTRIES = 100_000;

const failure = z.object({ error: z.object({ code: z.string(), message: z.string() }) });
const health = z.object({
  version: z.string(),
  auth_mode: z.string(),
  account_id: z.string().nullish(),
  user_id: z.string().nullish(),
  role: z.string().nullish(),
});
const tokens = z.object({ llm: z.object({ input: z.number(), output: z.number() }) });
const task = z.object({
  status: z.string(),
  error: z.unknown().optional(),
  result: z
    .object({
      memory_diff_uri: z.string().nullish(),
      token_usage: z.object({ llm: z.object({ prompt_tokens: z.number(), completion_tokens: z.number() }) }).nullish(),
      telemetry: z
        .object({ summary: z.object({ tokens }) })
        .optional()
        .catch(undefined),
    })
    .nullish(),
});
const listing = z.object({
  result: z.array(z.object({ rel_path: z.string(), isDir: z.boolean() })),
  has_more: z.boolean().nullish(),
});
export type Task = z.infer<typeof task>;

export class VikingError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(`OpenViking answered ${status}: ${clip(message, 200)}`);
  }
}

/** For `catch`: those statuses give undefined. */
export function unless(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof VikingError && statuses.includes(error.status)) return undefined;
    throw error;
  };
}

/** One identity's calls, which all end with one signal. */
export class Client {
  constructor(
    private readonly fetch: Fetch,
    private readonly url: string,
    private readonly headers: Record<string, string>,
    private readonly signal: AbortSignal,
  ) {}

  #request(method: string, path: string, body?: object, deadline = DEADLINE): Promise<unknown> {
    const isJson = body !== undefined && !(body instanceof FormData);
    return withDeadline(deadline, this.signal, async (signal) => {
      const response = await this.fetch(this.url + path, {
        method,
        headers: { ...this.headers, ...(isJson && { "content-type": "application/json" }) },
        body: isJson ? JSON.stringify(body) : (body as FormData | undefined),
        // The key must not follow a redirect.
        redirect: "error",
        signal,
      });
      const bytes = await readBody(response, MAX_BYTES);
      const answer: unknown = await new Response(bytes).json().catch(() => undefined);
      if (response.ok && answer) return answer;
      throw new VikingError(response.status, failure.safeParse(answer).data?.error.message ?? "not its usual answer");
    });
  }

  async call(method: string, path: string, body?: object): Promise<unknown> {
    return ((await this.#request(method, `/api/v1${path}`, body)) as { result?: unknown }).result;
  }

  async health(): Promise<z.infer<typeof health>> {
    const answer = health.safeParse(await this.#request("GET", "/health", undefined, HEALTH_DEADLINE)).data;
    if (!answer) throw new Error("the server at OPENVIKING_URL is not OpenViking");
    return answer;
  }

  /** Throws unless its storage works. It does not call the embedding model. */
  async ready(): Promise<void> {
    await this.#request("GET", "/ready");
  }

  async read(uri: string): Promise<string> {
    return z.string().parse(await this.call("GET", `/content/read?uri=${encodeURIComponent(uri)}`));
  }

  /** What a folder holds, down to a depth. */
  async tree(uri: string, depth: number): Promise<{ rel_path: string; isDir: boolean }[]> {
    const path = `/api/v1/fs/tree?output=original&level_limit=${depth}&uri=${encodeURIComponent(uri)}`;
    const entries: z.infer<typeof listing>["result"] = [];
    while (entries.length < MAX_ENTRIES) {
      const page = await this.#request("GET", `${path}&offset=${entries.length}`).catch(unless(404));
      const { result, has_more } = listing.parse(page ?? { result: [] });
      entries.push(...result);
      if (!has_more || !result.length) return entries;
    }
    throw new Error(`the folder has more than ${MAX_ENTRIES} entries`);
  }

  async remove(uri: string): Promise<void> {
    await this.call("DELETE", `/fs?recursive=true&uri=${encodeURIComponent(uri)}`).catch(unless(404));
  }

  /** Resolves once the files, which lie below `root`, can be found by meaning. Safe to repeat. */
  async write(root: string, files: { uri: string; content: string }[]): Promise<void> {
    await this.call("POST", "/fs/mkdir", { uri: root }).catch(unless(409));
    // The server takes a comment in a memory for its metadata.
    const operations = files.map(({ uri, content }) => ({
      uri,
      content: content.replaceAll("<!--", "<! --"),
      mode: "upsert",
    }));
    const written = await this.call("POST", "/content/batch-write", { root_uri: root, operations, wait: true });
    const queues = z.object({ queue_status: z.object({ Embedding: z.object({ error_count: z.number() }) }) });
    if (queues.safeParse(written).data?.queue_status.Embedding.error_count) {
      throw new Error("OpenViking's embedding model failed");
    }
  }

  /** Scores are cosine similarities. The server reports (1 + cosine) / 2, on which unrelated text has 0.5. */
  async find(
    query: string,
    targets: string[],
    limit: number,
    least: number,
  ): Promise<{ uri: string; score: number }[]> {
    const hits = z.array(z.object({ uri: z.string(), score: z.number() }));
    const found = await this.call("POST", "/search/find", { query, target_uri: targets, level: 2, limit });
    const { memories, resources } = z.object({ memories: hits, resources: hits }).parse(found);
    return [...memories, ...resources]
      .map(({ uri, score }) => ({ uri, score: 2 * score - 1 }))
      .filter(({ score }) => score > least)
      .sort((a, b) => b.score - a.score);
  }

  /** Starts something that goes on in the background, and returns the id of its task. */
  async start(path: string, body: object): Promise<string> {
    return z.object({ task_id: z.string() }).parse(await this.call("POST", path, body)).task_id;
  }

  /** Undefined while it runs. One that the server has forgotten counts as completed. */
  async finishedTask(id: string): Promise<Task | undefined> {
    const found = await this.call("GET", `/tasks/${encodeURIComponent(id)}`).catch(unless(404));
    const state = task.parse(found ?? { status: "completed" });
    return ["completed", "failed", "cancelled"].includes(state.status) ? state : undefined;
  }
}

/** The model tokens that a task reports. */
export function usageOf({ result }: Task): { input: number; output: number; cached: number } {
  const [commit, job] = [result?.token_usage?.llm, result?.telemetry?.summary.tokens.llm];
  return {
    input: commit?.prompt_tokens ?? job?.input ?? 0,
    output: commit?.completion_tokens ?? job?.output ?? 0,
    cached: 0,
  };
}
