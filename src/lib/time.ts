import { setImmediate, setTimeout } from "node:timers/promises";

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Waits, but returns early, without throwing, when the signal aborts. */
export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  if (ms > 0) await setTimeout(ms, undefined, { signal }).catch(() => {});
}

/** Lets other work run. On SQLite a query resolves without yielding, so a long loop of them must call this. */
export function breathe(): Promise<void> {
  return setImmediate();
}

/** Doubles from `firstMs` with each attempt up to `mostMs`, with jitter so that waiters spread out. */
export function backoff(attempt: number, firstMs: number, mostMs: number): number {
  return Math.round(Math.min(mostMs, firstMs * 2 ** attempt) * (0.75 + Math.random() / 4));
}

export class DeadlineError extends Error {
  constructor(ms: number) {
    super(`timed out after ${ms / SECOND} s`);
  }
}

export interface Bound {
  readonly signal: AbortSignal;
}

/** A signal that is made only if it is asked for: on Node 20 that takes longer than most hooks run. */
class LazySignal {
  #controller: AbortController | undefined;
  #abortion: { reason: unknown } | undefined;

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#abortion) this.#controller.abort(this.#abortion.reason);
    return this.#controller.signal;
  }

  abort(reason: unknown): void {
    this.#abortion ??= { reason };
    this.#controller?.abort(reason);
  }
}

/** Like `withDeadline`, for work that seldom reads its signal and often returns at once. */
export function withLazyDeadline<T>(
  ms: number,
  parent: AbortSignal | undefined,
  work: (bound: Bound) => T | PromiseLike<T>,
): Promise<T> {
  return new Promise((resolve, reject) => {
    parent?.throwIfAborted();
    const bound = new LazySignal();
    const result = work(bound);
    if (typeof (result as PromiseLike<T> | undefined)?.then !== "function") return resolve(result);
    const release = (): void => {
      clearTimeout(timer);
      parent?.removeEventListener("abort", follow);
    };
    const end = (reason: unknown): void => {
      release();
      reject(reason);
      bound.abort(reason);
    };
    // AbortSignal.any would be shorter, but on Node 20 it keeps every child of a long-lived signal alive.
    const follow = (): void => end(parent?.reason);
    const timer = globalThis.setTimeout(() => end(new DeadlineError(ms)), ms);
    if (parent?.aborted) follow();
    else parent?.addEventListener("abort", follow);
    const settling = Promise.resolve(result);
    settling.then(release, release);
    settling.then(resolve, reject);
  });
}

/**
 * Runs `work` with a signal that aborts with `parent` or after `ms`. Rejects at that moment even if
 * the work ignores its signal.
 */
export function withDeadline<T>(
  ms: number,
  parent: AbortSignal | undefined,
  work: (signal: AbortSignal) => T | Promise<T>,
): Promise<T> {
  return withLazyDeadline(ms, parent, ({ signal }) => work(signal));
}

/** A deadline for work that takes no signal. The work itself goes on. */
export function within<T>(ms: number, work: T | Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = globalThis.setTimeout(() => reject(new DeadlineError(ms)), ms);
    Promise.resolve(work)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}

/** Runs `work` with a signal that aborts with any of the parents. Unlike `withDeadline`, it waits for the work to end. */
export async function anyOf<T>(parents: AbortSignal[], work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const follow = (): void => controller.abort(parents.find(({ aborted }) => aborted)?.reason);
  for (const parent of parents) parent.addEventListener("abort", follow);
  if (parents.some(({ aborted }) => aborted)) follow();
  try {
    return await work(controller.signal);
  } finally {
    for (const parent of parents) parent.removeEventListener("abort", follow);
  }
}
