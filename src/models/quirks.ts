// Servers depart from their protocol in many small ways. Each way is learnt from a refusal, so none needs a setting.

import type { Endpoint } from "../api/model.ts";
import { asModelError, type RawAnswer } from "./adapter.ts";

export class Quirks<Quirk extends string> {
  readonly #learnt = new Set<Quirk>();

  constructor(
    private readonly endpoint: Endpoint,
    /** The refusal that shows each quirk. The first match counts. */
    private readonly symptoms: Record<Quirk, RegExp>,
    /** Those that one chat's request may cause. Remembering them would degrade the model for every chat. */
    private readonly passing: NoInfer<Quirk>[],
  ) {}

  learn(quirk: Quirk): void {
    if (!this.passing.includes(quirk)) this.#learnt.add(quirk);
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
        const quirk = failure.failure === "refused" && this.#shownBy(failure.message);
        if (!quirk || quirks.has(quirk)) throw failure;
        quirks.add(quirk);
      }
    }
  }

  #shownBy(refusal: string): Quirk | undefined {
    return (Object.keys(this.symptoms) as Quirk[]).find((quirk) => this.symptoms[quirk].test(refusal));
  }
}

/** Signed reasoning stops being accepted when the key's account changes, or the messages before it do. */
export const STALE_REASONING: RegExp =
  /invalid\W+signature|thinking.{0,80}cannot be modified|invalid_encrypted_content|without its required|item with id.*not found/i;
