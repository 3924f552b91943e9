// grammY's web build leaves out its own HTTP stack, which would only slow the start.

import { Api, GrammyError, HttpError } from "grammy/web";
import { describeError } from "../../lib/errors.ts";
import type { Fetch } from "../../lib/net/fetch.ts";
import { leanIfPlain } from "../../lib/net/lean-fetch.ts";
import { SECOND, withDeadline } from "../../lib/time.ts";
import { keepingFloodWaits } from "./flood-waits.ts";

export interface TelegramAccess {
  token: string;
  apiRoot: string;
  fetch: Fetch;
}

type GrammySignal = Parameters<Api["getMe"]>[0];

export const CALL_DEADLINE = 30 * SECOND;
/** Far more than Telegram's rates can keep busy. */
const MAX_SOCKETS = 64;

/** grammY's client, with a deadline on every call. */
export class TelegramClient {
  readonly #api: Api;

  constructor(readonly access: TelegramAccess) {
    const transport = leanIfPlain(access.fetch, MAX_SOCKETS) as typeof fetch;
    this.#api = new Api(access.token, { apiRoot: access.apiRoot, fetch: transport });
    this.#api.config.use(keepingFloodWaits());
  }

  call<Result>(
    request: (api: Api["raw"], signal: GrammySignal) => Promise<Result>,
    { deadline = CALL_DEADLINE, signal }: { deadline?: number; signal?: AbortSignal } = {},
  ): Promise<Result> {
    return withDeadline(deadline, signal, (bounded) => request(this.#api.raw, bounded as GrammySignal));
  }

  /** The cause of a failed call. Network errors quote the URL, which holds the token. */
  explain(error: unknown): string {
    return describeError(error instanceof HttpError ? error.error : error).replaceAll(this.access.token, "<token>");
  }
}

export function errorCode(error: unknown): number | undefined {
  return error instanceof GrammyError ? error.error_code : undefined;
}

export function isRefusal(error: unknown, wording: RegExp): boolean {
  return error instanceof GrammyError && error.error_code === 400 && wording.test(error.description);
}

/** Telegram answers 404 to a token of the wrong shape and 401 to a revoked one. */
export function isBadToken(error: unknown): boolean {
  return errorCode(error) === 401 || errorCode(error) === 404;
}

export const BAD_TOKEN =
  "Telegram refused BOT_TOKEN (401 Unauthorized). Get the current token from @BotFather with /token.";
