import { runApp, type Setup } from "../app/index.ts";
import { TelegramChannel } from "../channels/telegram/index.ts";
import { SetupError } from "../lib/errors.ts";
import { chat } from "./chat.ts";
import { type GlobalOptions, loadSetup, shutdownSignal, sourcesFor } from "./setup.ts";

export function runOnTelegram(setup: Setup, token: string, signal: AbortSignal): Promise<void> {
  const { config, log, fetch } = setup;
  const options = {
    token,
    apiRoot: config.TELEGRAM_API_ROOT,
    fetch,
    log,
    locale: config.LOCALE,
    operatorIds: config.ADMIN_IDS,
    webhookUrl: config.WEBHOOK_URL,
  };
  if (config.WEBHOOK_URL && !config.HTTP_PORT)
    throw new SetupError("WEBHOOK_URL needs HTTP_PORT, for your proxy to pass updates to.");
  if (!config.ADMIN_IDS.length)
    log.warn("ADMIN_IDS is empty, so nobody can allow groups. Send the bot /start to learn your id.");
  return runApp(setup, () => new TelegramChannel(options), signal);
}

export async function start(options: GlobalOptions): Promise<void> {
  let sources = sourcesFor(options);
  if (!sources.file && !sources.env.BOT_TOKEN && !sources.env.LLM_MODEL && process.stdin.isTTY) {
    await (await import("./init.ts")).offerInit(options);
    sources = sourcesFor(options);
  }
  if (!sources.layers.some(({ values }) => String(values.BOT_TOKEN ?? "").trim())) {
    console.error("No BOT_TOKEN is set, so the bot chats here in the terminal.");
    return chat(options);
  }
  const setup = await loadSetup(sources, { output: process.stdout });
  return runOnTelegram(setup, setup.config.BOT_TOKEN ?? "", shutdownSignal());
}
