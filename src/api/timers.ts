export interface TimerChange<Data = unknown> {
  /** Epoch milliseconds. Without it the timer is paused. */
  at: number | undefined;
  data: Data;
  /** For one that starts no turn and is quick: it need not wait for the conversation's turn in progress. */
  urgent?: boolean;
  /**
   * For work that nobody waits for. It runs in the chat's own lane, a few at a time over the whole bot, and its model
   * calls stop at 80% of a budget. Do one step of at most ten minutes, and return your cursor in `next`.
   */
  background?: boolean;
}

export interface Timer<Data = unknown> extends TimerChange<Data> {
  key: string;
  /** The topic in which it was first set, and in which it fires. */
  threadId: number;
}

export type DueTimer<Data = unknown> = Timer<Data> & { at: number };

/** One plugin's timers in one chat. They outlive restarts, and each fires once, however many processes there are. */
export interface Timers {
  /** Replaces the time and data of any timer with that key. */
  set(key: string, change: TimerChange): Promise<void>;
  /** True if there was one. It no longer fires, even if it is due and waiting its turn. */
  delete(key: string): Promise<boolean>;
  /** Those of all topics, oldest first. */
  list<Data>(): Promise<Timer<Data>[]>;
}
