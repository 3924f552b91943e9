// Discord's HTTP API, with its rate limits. It repeats no call that may have taken effect.

import * as z from "zod";
import type { OutgoingFile } from "../../api/channel.ts";
import type { PlatformAccess } from "../../api/platform.ts";
import { readBody } from "../../lib/net/body.ts";
import type { Fetch } from "../../lib/net/fetch.ts";
import { leanIfPlain } from "../../lib/net/lean-fetch.ts";
import { MINUTE, pause, SECOND, withDeadline } from "../../lib/time.ts";

const USER_AGENT = "DiscordBot (skald-bot, 1)";
const CALL_DEADLINE = 20 * SECOND;
const UPLOAD_DEADLINE = 5 * MINUTE;
const PATIENCE = 10 * SECOND;
const MAX_ANSWER_BYTES = 32 * 2 ** 20;
const EVERY_ROUTE = "*";

const refusalSchema = z.object({
  message: z.string().optional(),
  code: z.number().optional(),
  retry_after: z.number().optional(),
  global: z.boolean().optional(),
});

export class DiscordError extends Error {
  constructor(
    readonly status: number,
    /** Discord's own. An answer without one is from something on the way, such as a proxy. */
    readonly code: number | undefined,
    message = "no reason given",
  ) {
    super(`Discord answered ${status}: ${message}`);
  }
}

export class RateLimited extends Error {
  constructor(readonly ms: number) {
    super(`Discord asks to wait ${Math.ceil(ms / SECOND)} s`);
  }
}

/** Whether asking again would not help. With codes, whether it is for one of those reasons. */
export function isRefusal(error: unknown, ...codes: number[]): error is DiscordError {
  if (!(error instanceof DiscordError) || error.status >= 500 || error.status === 401) return false;
  return codes.length ? codes.some((code) => code === error.code) : error.code !== undefined || error.status === 413;
}

/** For `catch`: such a refusal gives undefined. */
export function unlessRefused(...codes: number[]): (error: unknown) => undefined {
  return (error) => {
    if (!isRefusal(error, ...codes)) throw error;
  };
}

export function isBadToken(error: unknown): boolean {
  return error instanceof DiscordError && error.status === 401;
}

export interface CallOptions {
  body?: unknown;
  file?: OutgoingFile & { type?: string };
  signal?: AbortSignal;
  deadline?: number;
  /** How long to wait for a rate limit in all, before throwing `RateLimited`. */
  patience?: number;
}

export type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

/** Limits are kept for each kind of call and each channel or server, whatever message or member it is about. */
function routeOf(method: Method, path: string): string {
  return `${method} ${path.replace(/\?.*|(?<=\/reactions)\/.*|(?<!^\/(channels|guilds))\/\d+/g, "")}`;
}

function formOf(body: unknown, { name, bytes, type }: NonNullable<CallOptions["file"]>): FormData {
  const form = new FormData();
  form.set("payload_json", JSON.stringify(body));
  form.set("files[0]", new Blob([bytes as Uint8Array<ArrayBuffer>], { type }), name);
  return form;
}

/** Many answers are empty, and a proxy's may be a page. That is a failure to try again, or an event would be skipped. */
function answerIn(text: string, status: number): unknown {
  try {
    return text ? JSON.parse(text) : undefined;
  } catch {
    if (status < 300) throw new Error("what answers at DISCORD_API_ROOT is not Discord");
    return undefined;
  }
}

export class Rest {
  readonly #lean: Fetch;
  readonly #closedUntil = new Map<string, number>();

  constructor(private readonly access: Pick<PlatformAccess, "url" | "token" | "fetch">) {
    this.#lean = leanIfPlain(access.fetch);
  }

  /** Some copy it with the word that goes before it in the header. */
  get token(): string {
    return this.access.token.replace(/^Bot\s+/, "");
  }

  async get<Shape>(path: string, shape: z.ZodType<Shape>, signal?: AbortSignal): Promise<Shape> {
    return shape.parse(await this.call("GET", path, { signal }));
  }

  async call(method: Method, path: string, options: CallOptions = {}): Promise<unknown> {
    const { signal, file, patience = PATIENCE, deadline = file ? UPLOAD_DEADLINE : CALL_DEADLINE } = options;
    const route = routeOf(method, path);
    // The answers to an interaction go by its own token, and no overall limit holds for them.
    const isInteraction = /^\/(interactions|webhooks)\//.test(path);
    for (const latest = performance.now() + patience; ; ) {
      const wait = Math.max(this.#closedFor(route), isInteraction ? 0 : this.#closedFor(EVERY_ROUTE));
      if (wait && performance.now() + wait > latest) throw new RateLimited(wait);
      await pause(wait, signal);
      const { status, headers, answer } = await withDeadline(deadline, signal, (bounded) =>
        this.#request(method, path, options, bounded),
      );
      if (headers.get("x-ratelimit-remaining") === "0") this.#close(route, headers.get("x-ratelimit-reset-after"));
      if (status < 300) return answer;
      const { message, code, retry_after, global } = refusalSchema.safeParse(answer).data ?? {};
      // Discord bans an address that goes on with a token that was reset.
      if (status === 401 && !isInteraction) this.#close(EVERY_ROUTE, 60);
      if (status !== 429) throw new DiscordError(status, code, message);
      const isOverall = (global || retry_after === undefined) && !isInteraction;
      this.#close(isOverall ? EVERY_ROUTE : route, retry_after ?? headers.get("retry-after"));
    }
  }

  async #request(method: Method, path: string, { body, file }: CallOptions, signal: AbortSignal) {
    const url = `${this.access.url.replace(/(\/v10)?\/*$/, "")}/v10${path}`;
    const headers: Record<string, string> = { authorization: `Bot ${this.token}`, "user-agent": USER_AGENT };
    if (body !== undefined && !file) headers["content-type"] = "application/json";
    const response = file
      ? await this.access.fetch(url, { method, headers, signal, body: formOf(body, file) })
      : await this.#lean(url, { method, headers, signal, body: JSON.stringify(body) });
    const answer = answerIn(String(await readBody(response, MAX_ANSWER_BYTES)), response.status);
    return { status: response.status, headers: response.headers, answer };
  }

  #closedFor(route: string): number {
    return Math.max(0, Math.ceil((this.#closedUntil.get(route) ?? 0) - performance.now()));
  }

  #close(route: string, seconds: number | string | null): void {
    for (const other of this.#closedUntil.keys()) if (!this.#closedFor(other)) this.#closedUntil.delete(other);
    this.#closedUntil.set(route, performance.now() + (Number(seconds) || 1) * SECOND);
  }
}
