import type { AccessAdmin } from "../admin/access.ts";
import type { AccountsAdmin } from "../admin/accounts.ts";
import type { BlockingAdmin } from "../admin/blocking.ts";
import type { CapsAdmin } from "../admin/caps.ts";
import type { ConfigAdmin } from "../admin/config.ts";
import type { EndpointsAdmin } from "../admin/endpoints.ts";
import type { GroupsAdmin } from "../admin/groups.ts";
import type { KeysAdmin } from "../admin/keys.ts";
import type { ListsAdmin } from "../admin/lists.ts";
import type { OperationsAdmin } from "../admin/operations.ts";
import type { SessionsAdmin } from "../admin/sessions.ts";
import type { SettingsAdmin } from "../admin/settings.ts";
import type { ToolsAdmin } from "../admin/tools.ts";
import type { UsageAdmin } from "../admin/usage.ts";
import type { WebChatAdmin } from "../admin/web-chat.ts";
import type { Logger } from "../lib/log.ts";
import type { Redactor } from "../lib/redactor.ts";

export interface ConsoleNeeds {
  sessions: SessionsAdmin;
  groups: GroupsAdmin;
  access: AccessAdmin;
  usage: UsageAdmin;
  caps: CapsAdmin;
  settings: SettingsAdmin;
  tools: ToolsAdmin;
  keys: KeysAdmin;
  blocking: BlockingAdmin;
  lists: ListsAdmin;
  config: ConfigAdmin;
  endpoints: EndpointsAdmin;
  accounts: AccountsAdmin;
  operations: OperationsAdmin;
  webChat: WebChatAdmin;
  installationId: string;
  publicUrl: string | undefined;
  /** The folder in which an upload lies while it is read. */
  uploads: string;
  redactor: Redactor;
  log: Logger;
}
