import type { Scope } from "skald-bot/plugin";

/** What other plugins get from `host.plugin("scheduler")`. */
export interface SchedulerApi {
  /** The names of the chat's remarks. */
  remarksIn(chatId: number): Promise<string[]>;
  /**
   * Adds a remark in the speaker's name, unless the chat has one of that name: a repeating task that nobody waits
   * for. It is left out when it is late or nobody has written for a day, and fails in silence. Throws `Refused`.
   */
  addRemark(scope: Scope, remark: { name: string; text: string; cron: string }): Promise<void>;
  removeRemark(chatId: number, name: string): Promise<void>;
}
