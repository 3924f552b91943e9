// Loaded only where the console is on.
import { join } from "node:path";
import { AccountsAdmin } from "../admin/accounts.ts";
import { EndpointsAdmin } from "../admin/endpoints.ts";
import { GroupsAdmin } from "../admin/groups.ts";
import { ListsAdmin } from "../admin/lists.ts";
import { OperationsAdmin } from "../admin/operations.ts";
import { consoleAddress } from "../admin/sessions.ts";
import { WebChatAdmin } from "../admin/web-chat.ts";
import { createConsole } from "../console/index.ts";
import { HOUR } from "../lib/time.ts";
import type { App } from "./assemble.ts";
import { examine, platformFindings } from "./doctor.ts";
import { listen } from "./listen.ts";

const SHORT_TOKEN = 16;

/** Returns what stops it. */
export async function serveConsole({ setup, admin, adminNeeds: needs, hooks }: App): Promise<() => void> {
  const { log, redactor } = setup;
  const config = setup.config.current;
  const { WEB_PANEL_HOST: host, WEB_PANEL_PORT: port, WEB_PANEL_ACCESS_TOKEN: token } = config;
  const fetch = await createConsole({
    ...admin,
    groups: new GroupsAdmin(needs),
    lists: new ListsAdmin(needs),
    endpoints: new EndpointsAdmin(needs),
    accounts: new AccountsAdmin(needs),
    webChat: new WebChatAdmin(needs),
    operations: new OperationsAdmin({
      ...needs,
      examine: () => examine(setup, hooks.doctor(), { isRunning: true }),
      examinePlatform: (name) => platformFindings(setup, name),
    }),
    installationId: needs.installationId,
    publicUrl: config.WEB_PANEL_PUBLIC_BASE_URL,
    uploads: join(config.DATA_DIR, "uploads"),
    redactor,
    log,
  });
  // An export of some years is a slow upload.
  const stop = await listen(fetch, { host, port, keys: "WEB_PANEL", requestTimeout: HOUR });
  log.info({ url: consoleAddress(config).url }, "the console is on; `skald console` prints a link that signs you in");
  if (token && token.length < SHORT_TOKEN)
    log.warn("WEB_PANEL_ACCESS_TOKEN is short enough to guess. `openssl rand -hex 32` makes a good one.");
  return stop;
}
