// The operator's accounts at other services, and where a plugin keeps what opens them.

/** One plugin's values for the whole bot, as JSON. They are stored encrypted, and follow the master key. */
export interface Vault {
  get<Value>(key: string): Promise<Value | undefined>;
  /** Stores and returns what `revise` gives, and `undefined` deletes. One change of a key runs at a time, over all workers. */
  change<Value>(
    key: string,
    revise: (stored: Value | undefined) => Value | undefined | Promise<Value | undefined>,
  ): Promise<Value | undefined>;
}

/**
 * Something that the operator signs in to from the console, by way of another site, as with OAuth. The runtime makes
 * the `state`, and takes it back once, within ten minutes and from the same browser. What a step throws is shown.
 */
export interface Account<Kept = unknown> {
  name: string;
  state(): Promise<"signed in" | "signed out" | "not needed">;
  /** Gives the page to go to. `kept` is stored encrypted, since another process may have to finish. */
  begin(request: { redirectUrl: string; state: string; signal: AbortSignal }): Promise<{ url: string; kept: Kept }>;
  /** `query` is what the other site sent the browser back with. */
  finish(query: Record<string, string>, kept: Kept, signal: AbortSignal): Promise<void>;
  signOut(signal: AbortSignal): Promise<void>;
}
