import { describeError } from "../lib/errors.ts";
import { clip, oneLine } from "../lib/text/clip.ts";

export interface LastCall {
  at: number;
  failure?: string;
}

/** How this process's last call to each of the operator's services went. Knowing that costs no call. */
export class ServiceHealth {
  readonly #last = new Map<string, LastCall>();

  /** A call that was stopped, or kept out by a budget, says nothing of the service. */
  async watch<Result>(name: string, call: Promise<Result>, isFault: (error: unknown) => boolean): Promise<Result> {
    try {
      const result = await call;
      this.#last.set(name, { at: Date.now() });
      return result;
    } catch (error) {
      if (isFault(error)) this.#last.set(name, { at: Date.now(), failure: clip(oneLine(describeError(error)), 300) });
      throw error;
    }
  }

  of(name: string): LastCall | undefined {
    return this.#last.get(name);
  }
}
