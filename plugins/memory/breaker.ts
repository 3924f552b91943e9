import { describeError, MINUTE, SECOND } from "skald-bot/plugin";

const FAILURES_TO_PAUSE = 3;
const PAUSE = { first: 10 * SECOND, longest: 5 * MINUTE };

/** Leaves a server alone for a while after repeated failures. */
export class Breaker {
  lastError: { at: number; cause: string } | undefined;
  #failures = 0;
  #pausedUntil = 0;

  /** `onOutage` hears once of each run of failures. */
  constructor(private readonly onOutage: (cause: string) => void) {}

  get isPaused(): boolean {
    return Date.now() < this.#pausedUntil;
  }

  reset(): void {
    this.#failures = 0;
    this.#pausedUntil = 0;
  }

  failed(error: unknown): void {
    this.lastError = { at: Date.now(), cause: describeError(error) };
    if (this.isPaused) return;
    const beyond = ++this.#failures - FAILURES_TO_PAUSE;
    if (beyond >= 0) this.#pausedUntil = Date.now() + Math.min(PAUSE.longest, PAUSE.first * 2 ** beyond);
    if (beyond === 0) this.onOutage(this.lastError.cause);
  }
}
