// Servers depart from their protocol in many small ways. Each way is learnt from a refusal, so none needs a setting.

import type { Endpoint } from "../api/model.ts";
import { asModelError, type RawAnswer } from "./adapter.ts";
import type { Quirk } from "./symptoms.ts";

/**
 * One chat's request may cause these: its history, or a tool with an odd schema, which reads like a model without
 * tools. Remembering them would degrade the model for every chat.
 */
const PASSING: Quirk[] = ["staleReasoning", "refusesTools"];

export class Quirks {
  readonly #learnt = new Set<Quirk>();

  constructor(
    private readonly endpoint: Endpoint,
    /** Those that the protocol can work around. */
    private readonly curable: Quirk[],
  ) {}

  learn(quirk: Quirk): void {
    if (!PASSING.includes(quirk)) this.#learnt.add(quirk);
  }

  /** Sends the request again for each new quirk that a refusal shows. Only guesses that worked are kept. */
  async workAround(send: (quirks: ReadonlySet<Quirk>) => Promise<RawAnswer>): Promise<RawAnswer> {
    const quirks = new Set(this.#learnt);
    for (;;) {
      try {
        const answer = await send(quirks);
        for (const quirk of quirks) this.learn(quirk);
        return answer;
      } catch (error) {
        const failure = asModelError(error, this.endpoint);
        const quirk = failure.quirks.find((shown) => this.curable.includes(shown));
        if (!quirk || quirks.has(quirk)) throw failure;
        quirks.add(quirk);
      }
    }
  }
}
