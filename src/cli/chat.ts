import { join } from "node:path";
import type { RunningBot } from "../app/index.ts";
import { runApp } from "../app/index.ts";
import { TERMINAL_CHAT_ID, TERMINAL_USER_ID, TerminalChannel } from "../channels/terminal/index.ts";
import type { Config } from "../config/schema.ts";
import type { GlobalOptions } from "./setup.ts";
import { loadQuietly, logStrayRejections, shutdownSignal } from "./setup.ts";

/** Whoever has this terminal has the config file too, and so is an operator. */
export function forTerminal(config: Config): Config {
  return {
    ...config,
    HTTP_PORT: undefined,
    WEB_PANEL_ENABLED: false,
    ADMIN_IDS: [...config.ADMIN_IDS, TERMINAL_USER_ID],
    ALLOWED_CHAT_IDS: [...config.ALLOWED_CHAT_IDS, TERMINAL_CHAT_ID],
  };
}

export async function chat(options: GlobalOptions): Promise<void> {
  const setup = await loadQuietly(options, forTerminal);
  let running: RunningBot | undefined;
  const terminal = new TerminalChannel({
    input: process.stdin,
    output: process.stdout,
    downloads: join(setup.config.current.DATA_DIR, "terminal"),
    settled: async () => running?.settled(),
  });
  const onStarted = (bot: RunningBot): void => {
    running = bot;
    if (process.stdin.isTTY) console.log("Type a message, or /help. Ctrl+D ends the chat.\n");
  };
  logStrayRejections(setup.log);
  await runApp(setup, { channels: [terminal], signal: shutdownSignal(), onStarted });
}
