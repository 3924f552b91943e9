/** What other plugins get from `host.plugin("focus")`. */
export interface FocusApi {
  /** Whether /quiet holds in a chat. */
  isQuiet(chatId: number): Promise<boolean>;
}
