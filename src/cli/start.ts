import type { RunningBot } from "../app/index.ts";
import { NoPlatform, runApp } from "../app/index.ts";
import { loadSetup } from "../app/setup.ts";
import { PLATFORM_KEYS } from "../config/platforms.ts";
import { coreShape } from "../config/schema.ts";
import type { Logger } from "../lib/log.ts";
import { chat } from "./chat.ts";
import { tuneForWork } from "./heap.ts";
import type { GlobalOptions } from "./setup.ts";
import { logStrayRejections, shutdownSignal, sourcesFor } from "./setup.ts";

/** A SIGHUP that comes during the start is kept until the bot runs. Returns what hands it the bot. */
function reloadOnHangup(log: Logger): (bot: RunningBot) => void {
  let onStarted = (_bot: RunningBot): void => {};
  const started = new Promise<RunningBot>((resolve) => {
    onStarted = resolve;
  });
  process.on("SIGHUP", () =>
    started.then((bot) => bot.reload()).catch((err: unknown) => log.error({ err }, "the reload failed")),
  );
  return onStarted;
}

export async function start(options: GlobalOptions): Promise<void> {
  const { file, env } = sourcesFor(options);
  const hasModel = env.LLM_MODEL || coreShape.LLM_PROVIDER.safeParse(env.LLM_PROVIDER).data === "local";
  const hasPlatform = env.BOT_TOKEN || Object.values(PLATFORM_KEYS).some(({ needs }) => needs.some((key) => env[key]));
  if (!file && !hasPlatform && !env.WEB_PANEL_ENABLED && !hasModel && process.stdin.isTTY)
    await (await import("./init.ts")).offerInit(options);
  const setup = await loadSetup(() => sourcesFor(options), { output: process.stdout });
  const followHangups = reloadOnHangup(setup.log);
  const onStarted = (bot: RunningBot): void => {
    tuneForWork();
    followHangups(bot);
    logStrayRejections(setup.log);
    const { ADMIN_IDS, WEB_PANEL_ENABLED } = setup.config.current;
    if (!ADMIN_IDS.length && !WEB_PANEL_ENABLED)
      setup.log.warn("ADMIN_IDS is empty, so nobody can allow groups. Send the bot /start to learn your id.");
    // Only to a person: a log is kept, and read by others.
    if (WEB_PANEL_ENABLED && process.stdout.isTTY)
      void bot.consoleLink().then((url) => console.log(`\nOpen the console: ${url}\n`));
  };
  await runApp(setup, { signal: shutdownSignal(), onStarted }).catch((error: unknown) => {
    if (!(error instanceof NoPlatform)) throw error;
    // Closing the terminal must end its chat.
    process.removeAllListeners("SIGHUP");
    console.error("No BOT_TOKEN is set, nor another platform, so the bot chats here in the terminal.");
    return chat(options);
  });
}
