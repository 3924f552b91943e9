import type { Fetch } from "../lib/net/fetch.ts";
import type { Label } from "../lib/text/locale.ts";

export interface Credentials {
  baseUrl?: string;
  apiKey?: string;
  model?: string;
}

/** One owner's credentials, whole, and the `fetch` that suits that owner. */
export interface ServiceAccess extends Credentials {
  fetch: Fetch;
}

/** Something with a daily cap. */
export interface Capped {
  name: string;
  label: Label;
  /** What a service counts and caps. "calls" unless given. */
  unit?: "calls" | "seconds";
  /** What one chat may use of the operator's in a day. 0: no cap. */
  dailyLimit: number;
}

/** Something outside that costs money, such as a search engine. */
export interface Service extends Capped {
  /** Undefined if the operator has not set the service up. */
  operator: Credentials | undefined;
  /** Lets groups bring their own. */
  ownKey?: {
    /** "key": it goes to the operator's `baseUrl`, which the plugin knows. "endpoint": base URL, key and model. */
    asks: "key" | "endpoint";
    /** Throws if they do not work. It should cost next to nothing. */
    check(access: ServiceAccess, signal: AbortSignal): Promise<void>;
  };
}

/** The service said no, so the call is not counted. With `keyFault`, the key's owner is told. */
export class ServiceRefusal extends Error {
  readonly keyFault: boolean;

  constructor(message: string, options: { keyFault?: boolean } = {}) {
    super(message);
    this.keyFault = options.keyFault ?? false;
  }
}
