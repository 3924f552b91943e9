import { AT_SERVER } from "../admin/gate.ts";
import { CODE_MINUTES } from "../admin/sessions.ts";
import { setting } from "../api/setting.ts";
import { withApp } from "../app/index.ts";
import { onRefusal } from "../commands/refusals.ts";
import { SetupError } from "../lib/errors.ts";
import { type GlobalOptions, loadQuietly } from "./setup.ts";

export async function consoleLink(options: GlobalOptions & { chat?: string }): Promise<void> {
  const setup = await loadQuietly(options);
  const { WEB_PANEL_ENABLED, WEB_PANEL_PORT: port } = setup.config.current;
  if (!WEB_PANEL_ENABLED)
    throw new SetupError("The console is off. Set WEB_PANEL_ENABLED to true, and start the bot again.");
  const noGroup = (): never => {
    throw new SetupError(`The bot knows no group ${options.chat}.`);
  };
  const chatId = options.chat === undefined ? undefined : (setting.id().safeParse(options.chat).data ?? noGroup());
  const { url, isLocal } = await withApp(setup, ({ admin }) =>
    admin.sessions.link(AT_SERVER, chatId).catch(onRefusal("any", noGroup)),
  );
  console.log(url);
  console.error(`It works once, within ${CODE_MINUTES} minutes, while the bot runs.`);
  if (isLocal)
    console.error(
      `From another machine, forward the port (ssh -L ${port}:127.0.0.1:${port} this-host), or set WEB_PANEL_PUBLIC_BASE_URL.`,
    );
}
