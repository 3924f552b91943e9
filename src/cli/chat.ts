import { join } from "node:path";
import { TERMINAL_CHAT_ID } from "../api/events.ts";
import { runApp, type Setup } from "../app/index.ts";
import { TERMINAL_USER, TerminalChannel, type TerminalOptions } from "../channels/terminal/index.ts";
import { type GlobalOptions, loadSetup, shutdownSignal, sourcesFor } from "./setup.ts";

export function runInTerminal(
  setup: Setup,
  io: Pick<TerminalOptions, "input" | "output">,
  signal: AbortSignal,
): Promise<void> {
  const { ADMIN_IDS, ALLOWED_CHAT_IDS, DATA_DIR } = setup.config;
  // Whoever has this terminal has the config file too, and so is an operator.
  const config = {
    ...setup.config,
    HTTP_PORT: undefined,
    ADMIN_IDS: [...ADMIN_IDS, TERMINAL_USER.id],
    ALLOWED_CHAT_IDS: [...ALLOWED_CHAT_IDS, TERMINAL_CHAT_ID],
  };
  const downloads = join(DATA_DIR, "terminal");
  return runApp({ ...setup, config }, (settled) => new TerminalChannel({ ...io, downloads, settled }), signal);
}

export async function chat(options: GlobalOptions): Promise<void> {
  const setup = await loadSetup(sourcesFor(options), { output: process.stderr, quiet: true });
  if (process.stdin.isTTY) console.log("Type a message, or /help. Ctrl+D ends the chat.\n");
  await runInTerminal(setup, { input: process.stdin, output: process.stdout }, shutdownSignal());
}
