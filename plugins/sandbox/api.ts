import type { Turn } from "skald-bot/plugin";

/** What other plugins get from `host.plugin("sandbox")`. */
export interface SandboxApi {
  /** Copies files into the chat's sandbox, by paths relative to its working folder. False if the chat has none. */
  putFiles(turn: Turn, files: { path: string; bytes: Uint8Array }[]): Promise<boolean>;
  /** Adds environment variables to every command that a chat runs. */
  addVariables(source: (chatId: number) => Promise<Record<string, string>>): void;
}
