// One WebSocket to a OneBot program, which carries both its events and our calls.

import type { WebSocket } from "ws";
import * as z from "zod";
import type { PlatformAccess } from "../../api/platform.ts";
import { describeError, SetupError } from "../../lib/errors.ts";
import { clip, oneLine } from "../../lib/text/clip.ts";
import { DeadlineError, SECOND, within } from "../../lib/time.ts";
import { ANSWERS, type Answers } from "./wire.ts";

const CALL_DEADLINE = 15 * SECOND;
/** Room for a file in base64. */
const FRAME_BYTES = 64 * 2 ** 20;
const EARLY_EVENTS = 1000;
const BAD_TOKEN_CODE = 1403;

export const TOKEN_FIX =
  "Set ONEBOT_ACCESS_TOKEN to the token of the WebSocket server in the OneBot program's settings.";

/** The program has answered that a call failed. */
export class Refusal extends Error {
  constructor(
    action: string,
    readonly code: number,
    readonly wording: string,
  ) {
    super(`${action} failed with ${code}${wording && `: ${clip(oneLine(wording), 200)}`}`);
  }

  /** Lagrange has codes of its own. */
  get isUnknownAction(): boolean {
    return this.code === 1404 || this.code === 404;
  }

  /** QQ has not confirmed it, and may have done it all the same. */
  get isTimeout(): boolean {
    return /timeout|timed out|超时/i.test(this.wording);
  }
}

/** For a `catch`, where one can do without the answer. A lost connection still throws. */
export function unanswered(error: unknown): undefined {
  if (error instanceof Refusal || error instanceof DeadlineError || error instanceof z.ZodError) return undefined;
  throw error;
}

const frameSchema = z.looseObject({
  post_type: z.string().optional(),
  echo: z.unknown().optional(),
  retcode: z.number().optional(),
  data: z.unknown().optional(),
});

export type Frame = z.infer<typeof frameSchema>;

function frameIn(text: string): Frame | undefined {
  try {
    return frameSchema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

export class Link {
  /** When anything last arrived. */
  heardAt: number = performance.now();
  readonly #closing = new AbortController();
  readonly #waiting = new Map<unknown, { resolve(frame: Frame): void; reject(error: unknown): void }>();
  readonly #early: Frame[] = [];
  readonly #opened: Promise<void>;
  #onEvent = (event: Frame): void => {
    if (this.#early.length < EARLY_EVENTS) this.#early.push(event);
  };
  #calls = 0;

  static async open({ url, token, openSocket }: PlatformAccess): Promise<Link> {
    const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};
    return new Link(await openSocket(url, { headers, maxPayload: FRAME_BYTES }));
  }

  private constructor(private readonly socket: WebSocket) {
    this.#opened = new Promise((resolve) => socket.once("open", resolve));
    // It may outlast the listening, and must not keep the process alive then.
    socket.on("upgrade", (response) => response.socket.unref());
    socket.on("message", (bytes) => this.#take(frameIn(String(bytes))));
    socket.on("unexpected-response", (_request, { statusCode }) =>
      this.close(statusCode === 401 || statusCode === 403 ? badToken() : unreachable(`it answered HTTP ${statusCode}`)),
    );
    socket.on("error", (error) => this.close(unreachable(describeError(error))));
    socket.on("close", () => this.close(unreachable("the connection has closed")));
  }

  /** Aborts with the cause. */
  get closed(): AbortSignal {
    return this.#closing.signal;
  }

  /** It first gets those that have come since the socket opened. */
  onEvent(listener: (event: Frame) => void): void {
    this.#onEvent = listener;
    for (const event of this.#early.splice(0)) listener(event);
  }

  #take(frame: Frame | undefined): void {
    if (!frame) return;
    this.heardAt = performance.now();
    if (frame.post_type) this.#onEvent(frame);
    // NapCat and LLOneBot open the socket to anyone, and then refuse.
    else if (frame.retcode === BAD_TOKEN_CODE && !this.#waiting.has(frame.echo)) this.close(badToken());
    else this.#waiting.get(frame.echo)?.resolve(frame);
  }

  async call(action: string, params: object = {}, deadline: number = CALL_DEADLINE): Promise<unknown> {
    this.closed.throwIfAborted();
    const echo = String(++this.#calls);
    const answer = new Promise<Frame>((resolve, reject) => this.#waiting.set(echo, { resolve, reject }));
    void this.#opened.then(() => this.socket.send(JSON.stringify({ action, params, echo }), () => {}));
    const { retcode, data, wording, message } = await within(deadline, answer).finally(() =>
      this.#waiting.delete(echo),
    );
    if (retcode === 0) return data;
    throw new Refusal(action, retcode ?? -1, String(wording || message || ""));
  }

  async ask<Action extends keyof Answers>(
    action: Action,
    params?: object,
    deadline?: number,
  ): Promise<Answers[Action]> {
    return ANSWERS[action].parse(await this.call(action, params, deadline));
  }

  close(cause: unknown = new Error("the connection to the OneBot program was closed")): void {
    if (this.closed.aborted) return;
    this.#closing.abort(cause);
    for (const { reject } of this.#waiting.values()) reject(cause);
    this.socket.terminate();
  }
}

function badToken(): SetupError {
  return new SetupError(`The OneBot program refuses the access token. ${TOKEN_FIX}`);
}

function unreachable(cause: string): Error {
  return new Error(`cannot reach the OneBot program at ONEBOT_URL: ${cause}`);
}
