import type { AccessAdmin } from "../admin/access.ts";
import type { BlockingAdmin } from "../admin/blocking.ts";
import type { CapsAdmin } from "../admin/caps.ts";
import type { ConfigAdmin } from "../admin/config.ts";
import type { KeysAdmin } from "../admin/keys.ts";
import type { MembersAdmin } from "../admin/members.ts";
import type { SessionsAdmin } from "../admin/sessions.ts";
import type { SettingsAdmin } from "../admin/settings.ts";
import type { ToolsAdmin } from "../admin/tools.ts";
import type { UsageAdmin } from "../admin/usage.ts";
import type { MenuEntry } from "../api/channel.ts";
import type { PluginParts } from "../api/contract.ts";
import { coreSettings } from "../chats/settings.ts";
import type { Config } from "../config/schema.ts";
import type { Catalog } from "../host/registry.ts";
import { labelIn } from "../lib/text/locale.ts";
import { basicCommands } from "./basic.ts";
import { BLOCKED_PAGE, blocking } from "./blocking.ts";
import { consoleCommand } from "./console.ts";
import { keysAction } from "./keys/index.ts";
import { forgetButton, memberCommands } from "./members.ts";
import { operatorCommands } from "./operators.ts";
import { panel } from "./panel/index.ts";
import { wordingRefusals } from "./refusals.ts";
import { usageCommand } from "./usage.ts";
import { whitelisting } from "./whitelist.ts";
import { whyCommand } from "./why.ts";

/** The use cases behind the runtime's own commands. */
export interface UseCases {
  settings: SettingsAdmin;
  tools: ToolsAdmin;
  keys: KeysAdmin;
  usage: UsageAdmin;
  caps: CapsAdmin;
  blocking: BlockingAdmin;
  access: AccessAdmin;
  members: MembersAdmin;
  config: ConfigAdmin;
  sessions: SessionsAdmin;
}

/** The runtime's own commands, buttons and settings. They come in by the same door as a plugin's, and only parse and word. */
export function builtInParts(admin: UseCases, menu: () => MenuEntry[], config: Config): PluginParts {
  const keys = keysAction(admin.keys);
  const { command: gadmin, buttons: panelButtons } = panel(admin);
  const { command: whitelist, button: whitelistButton } = whitelisting(admin.access, config.LOCALE);
  const block = blocking(admin.blocking);
  return wordingRefusals({
    settings: coreSettings(config),
    commands: [
      ...basicCommands(admin, menu, keys),
      whyCommand(admin.members),
      ...memberCommands(admin.members),
      gadmin,
      consoleCommand(admin.sessions),
      ...block.commands,
      usageCommand(admin.usage),
      whitelist,
      ...operatorCommands(admin),
    ],
    buttons: {
      ...panelButtons,
      [BLOCKED_PAGE]: block.page,
      keys,
      whitelist: whitelistButton,
      forgetme: forgetButton(admin.members),
    },
  });
}

export function menuOf({ commands }: Catalog): MenuEntry[] {
  return [...commands.values()].map(({ item: { name, access = "anyone", description } }) => ({
    name,
    access,
    description: { en: labelIn(description, "en"), "zh-CN": labelIn(description, "zh-CN") },
  }));
}
