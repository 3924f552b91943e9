// Calls to the homeserver, and what its refusals mean.

import * as z from "zod";
import { DeliveryError } from "../../api/channel.ts";
import type { PlatformAccess } from "../../api/platform.ts";
import { describeError } from "../../lib/errors.ts";
import { readBody } from "../../lib/net/body.ts";
import type { Fetch } from "../../lib/net/fetch.ts";
import { leanIfPlain } from "../../lib/net/lean-fetch.ts";
import { MINUTE, SECOND, withDeadline } from "../../lib/time.ts";

const MAX_ANSWER_BYTES = 64 * 2 ** 20;
const MAX_ERROR_BYTES = 2 ** 16;
/** Synapse's usual pace, for a refusal that names no wait. */
const USUAL_WAIT = 5 * SECOND;

export const NEW_TOKEN =
  "Log the bot's account in again as docs/matrix.md shows, and set MATRIX_ACCESS_TOKEN to that token.";
export const BAD_TOKEN = `The Matrix homeserver does not accept MATRIX_ACCESS_TOKEN. ${NEW_TOKEN}`;
export const REPLACED = "the connection to Matrix has been replaced";

const errorSchema = z.object({
  errcode: z.string(),
  error: z.string().catch(""),
  retry_after_ms: z.number().optional().catch(undefined),
});

class MatrixError extends Error {
  constructor(
    readonly status: number,
    /** Missing where a proxy has answered in the homeserver's place. */
    readonly errcode: string | undefined,
    detail: string,
    readonly waitMs: number | undefined,
  ) {
    super(`the homeserver answered ${[status, errcode, detail].filter(Boolean).join(" ")}`);
  }
}

export function hasCode(error: unknown, ...errcodes: string[]): boolean {
  return error instanceof MatrixError && errcodes.includes(error.errcode ?? "");
}

/** The milliseconds that the homeserver asks for, if its rate limit is the cause. */
export function waitIn(error: unknown): number | undefined {
  return error instanceof MatrixError ? error.waitMs : undefined;
}

export function isBadToken(error: unknown): boolean {
  return hasCode(error, "M_UNKNOWN_TOKEN", "M_MISSING_TOKEN", "M_USER_DEACTIVATED");
}

/** Asking again would not help. */
export function isRefusal(error: unknown): boolean {
  if (!(error instanceof MatrixError)) return false;
  return error.status === 413 || (error.errcode !== undefined && [400, 403, 404].includes(error.status));
}

/** For `catch`, where what is refused counts as missing. */
export function unlessRefused(error: unknown): undefined {
  if (!isRefusal(error)) throw error;
}

/** Turns a failure into what the outbox should do about it. */
export function delivering<Result>(call: Promise<Result>): Promise<Result> {
  return call.catch((error: unknown) => {
    if (error instanceof DeliveryError) throw error;
    const ms = waitIn(error);
    const kind = isRefusal(error) ? "refused" : "transient";
    throw new DeliveryError(ms === undefined ? { kind } : { kind: "wait", ms }, describeError(error));
  });
}

/** A path below the client API. Ids may hold any character. */
export function path(fixed: TemplateStringsArray, ...ids: string[]): string {
  return `/_matrix/client/v3${String.raw(fixed, ...ids.map(encodeURIComponent))}`;
}

export interface CallOptions {
  query?: Record<string, string | undefined>;
  signal?: AbortSignal;
  deadline?: number;
}

async function errorOf(response: Response): Promise<MatrixError> {
  const { status, headers } = response;
  const said = await readBody(response, MAX_ERROR_BYTES)
    .then((bytes) => errorSchema.parse(JSON.parse(bytes.toString())))
    .catch(() => undefined);
  const asked = Math.max(said?.retry_after_ms ?? 0, Number(headers.get("retry-after")) * SECOND || 0);
  const waitMs = status === 429 ? Math.min(asked || USUAL_WAIT, 10 * MINUTE) : undefined;
  return new MatrixError(status, said?.errcode, said?.error ?? "", waitMs);
}

export class MatrixClient {
  readonly #lean: Fetch;

  constructor(private readonly access: Pick<PlatformAccess, "url" | "token" | "fetch">) {
    this.#lean = leanIfPlain(access.fetch);
  }

  get(route: string, options?: CallOptions): Promise<unknown> {
    return this.call("GET", route, undefined, options);
  }

  async call(method: string, route: string, json: object | undefined, options?: CallOptions): Promise<unknown> {
    const request = { method, body: json && JSON.stringify(json), type: "application/json" };
    const answer = (await this.#exchange(this.#lean, route, request, MAX_ANSWER_BYTES, options)).toString();
    if (!/^\s*\{/.test(answer)) throw new Error("what answers at MATRIX_HOMESERVER is no homeserver");
    return JSON.parse(answer);
  }

  async upload(bytes: Uint8Array, type: string): Promise<string> {
    const request = { method: "POST", body: bytes, type };
    const answer = await this.#exchange(this.access.fetch, "/_matrix/media/v3/upload", request, MAX_ERROR_BYTES, {
      deadline: 5 * MINUTE,
    });
    return z.object({ content_uri: z.string() }).parse(JSON.parse(answer.toString())).content_uri;
  }

  download(serverAndId: string, maxBytes: number, signal: AbortSignal): Promise<Buffer> {
    const route = `/_matrix/client/v1/media/download/${serverAndId}`;
    return this.#exchange(this.#lean, route, { method: "GET" }, maxBytes, { signal, deadline: 2 * MINUTE });
  }

  #exchange(
    fetch: Fetch,
    route: string,
    { method, body, type }: { method: string; body?: string | Uint8Array; type?: string },
    maxBytes: number,
    { query = {}, signal, deadline = 30 * SECOND }: CallOptions = {},
  ): Promise<Buffer> {
    const url = new URL(this.access.url + route);
    for (const [name, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(name, value);
    const headers = { authorization: `Bearer ${this.access.token}`, ...(body && type && { "content-type": type }) };
    return withDeadline(deadline, signal, async (bounded) => {
      const response = await fetch(url, { method, headers, body, signal: bounded });
      if (!response.ok) throw await errorOf(response);
      return readBody(response, maxBytes);
    });
  }
}
