import http from "node:http";
import https from "node:https";
import { pipeline } from "node:stream";
import type { Fetch } from "./fetch.ts";

const IDLE_SOCKET_MS = 30_000;
const END_PATIENCE_MS = 200;

/** A reader stops at a stream's last event, just before its end. Waiting a moment for that keeps the connection. */
async function* chunksOf(message: http.IncomingMessage): AsyncGenerator<Uint8Array> {
  try {
    yield* message.iterator({ destroyOnReturn: false });
  } finally {
    message.on("error", () => {}).resume();
    if (!message.complete) setTimeout(() => message.destroy(), END_PATIENCE_MS).unref();
  }
}

/**
 * As much of a `Response` as grammY and the model adapters read; a test fails if they come to read more. A real one
 * wraps its body in a web stream, which adds about half to the CPU time of a call to Telegram.
 */
class LeanResponse {
  readonly status: number;
  readonly ok: boolean;
  #headers: Headers | undefined;

  constructor(
    readonly url: string,
    private readonly message: http.IncomingMessage,
  ) {
    this.status = message.statusCode ?? 0;
    this.ok = this.status < 300;
  }

  get headers(): Headers {
    this.#headers ??= new Headers(
      Object.entries(this.message.headers).map(([name, value]) => [name, String(value)] as [string, string]),
    );
    return this.#headers;
  }

  get body(): AsyncIterable<Uint8Array> {
    return chunksOf(this.message);
  }

  json(): Promise<unknown> {
    return new Promise<string>((resolve, reject) => {
      const chunks: Buffer[] = [];
      this.message.on("data", (chunk) => chunks.push(chunk)).on("error", reject);
      this.message.on("end", () => resolve(Buffer.concat(chunks).toString()));
    }).then(JSON.parse);
  }
}

/**
 * A `fetch` for the two calls of every turn, to Telegram and to the model, where Node's own and its web streams cost
 * more than the rest of the turn. It takes headers as a plain object, and hands a redirect over to Node's.
 */
function leanFetch(maxSockets: number = Infinity): Fetch {
  const options = { keepAlive: true, maxSockets, maxFreeSockets: 1024, timeout: IDLE_SOCKET_MS };
  const transports = { "http:": [http, new http.Agent(options)], "https:": [https, new https.Agent(options)] } as const;
  return (given, init = {}) =>
    new Promise((resolve, reject) => {
      const url = new URL(given);
      const [transport, agent] = transports[url.protocol === "https:" ? "https:" : "http:"];
      const { method, signal } = init;
      const body = init.body as string | ReadableStream | undefined;
      const headers = { "user-agent": "skald", ...(init.headers as Record<string, string>) };
      const request = transport.request(url, { method, headers, agent }, (message) => {
        const response = new LeanResponse(url.href, message);
        if (!message.headers.location || response.ok || typeof body === "object")
          return resolve(response as unknown as Response);
        message.resume();
        resolve(fetch(url, { method, headers, body, signal }));
      });
      // Cheaper than the `signal` option.
      const abort = (): void => void request.destroy(new Error("the request was cancelled"));
      signal?.addEventListener("abort", abort);
      request.on("error", reject).on("close", () => signal?.removeEventListener("abort", abort));
      if (signal?.aborted) abort();
      else if (typeof body === "object") pipeline(body, request, () => {});
      else request.end(body);
    });
}

/** The lean one in place of Node's own. Any other `fetch` goes through a proxy or a guard, and stays. */
export function leanIfPlain(given: Fetch, maxSockets?: number): Fetch {
  return given === fetch ? leanFetch(maxSockets) : given;
}
