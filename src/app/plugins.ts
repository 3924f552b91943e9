// The only file that names a plugin.

import { business } from "../../plugins/business/index.ts";
import { casual } from "../../plugins/casual/index.ts";
import { catchup } from "../../plugins/catchup/index.ts";
import { file } from "../../plugins/file/index.ts";
import { focus } from "../../plugins/focus/index.ts";
import { group } from "../../plugins/group/index.ts";
import { image } from "../../plugins/image/index.ts";
import { mcp } from "../../plugins/mcp/index.ts";
import { media } from "../../plugins/media/index.ts";
import { memory } from "../../plugins/memory/index.ts";
import { moderation } from "../../plugins/moderation/index.ts";
import { openers } from "../../plugins/openers/index.ts";
import { personas } from "../../plugins/personas/index.ts";
import { profiles } from "../../plugins/profiles/index.ts";
import { pseudonyms } from "../../plugins/pseudonyms/index.ts";
import { sandbox } from "../../plugins/sandbox/index.ts";
import { scheduler } from "../../plugins/scheduler/index.ts";
import { skills } from "../../plugins/skills/index.ts";
import { speech } from "../../plugins/speech/index.ts";
import { stickers } from "../../plugins/stickers/index.ts";
import { time } from "../../plugins/time/index.ts";
import { web } from "../../plugins/web/index.ts";
import { welcome } from "../../plugins/welcome/index.ts";
import type { Plugin } from "../api/contract.ts";
import type { InstalledPlugin } from "../host/plugins.ts";
import type { ReservedNames } from "../host/registry.ts";
import { SetupError } from "../lib/errors.ts";
import { CORE_OWNER } from "../store/index.ts";

export const BUNDLED_PLUGINS: readonly Plugin[] = [
  time,
  web,
  sandbox,
  image,
  scheduler,
  file,
  skills,
  mcp,
  memory,
  media,
  focus,
  catchup,
  group,
  moderation,
  welcome,
  openers,
  stickers,
  speech,
  profiles,
  pseudonyms,
  personas,
  business,
  casual,
];

const names = (text: string): string[] => text.split(/\s+/);

/** The names of release 0.1.0. These lists never grow: a name that came later gives way to an outside plugin's. */
export const RESERVED_NAMES: ReservedNames & { plugin: string[] } = {
  plugin: names(`${CORE_OWNER} time web sandbox image scheduler file skills mcp memory media focus`),
  command: names(`start help stop why muteme unmuteme reset whitelist gadmin usage forgetme cancel status caps
    remind tasks add_skill memory compact add_resource viking quiet unquiet`),
  tool: names(`get_current_time search_web fetch_url run_python run_shell generate_image create_task list_tasks cancel_task
    read_file list_skills use_skill add_skill add_memory list_memories update_memory delete_memory find_memory search_history
    read_history read_tool_result add_resource search_resources read_resource`),
  button: names(
    `whitelist keys panel panel.close panel.tools panel.log panel.flag panel.setting panel.usage panel.cap 
    tasks tasks.panel skills skills.show skills.remove skills.subscribe skills.unsubscribe memory memory.panel`,
  ),
  setting: names("persona locale timezone aliases retention memory join_in join_in_about"),
  service: names("search sandbox images voice captions"),
};

/** Settles clashes of names before any plugin's code runs, since a plugin's tables and data go by its name. */
export function installPlugins(
  outside: readonly Plugin[],
  bundled: readonly Plugin[] = BUNDLED_PLUGINS,
): { installed: InstalledPlugin[]; warnings: string[] } {
  const warnings: string[] = [];
  const kept = bundled.filter(({ name }) => !outside.some((plugin) => plugin.name === name));
  for (const [index, { name, config = {} }] of outside.entries()) {
    const earlier = outside.slice(0, index);
    if (RESERVED_NAMES.plugin.includes(name))
      throw new SetupError(`Two plugins are named ${name}, and one is Skald's own. Rename yours.`);
    if (earlier.some((other) => other.name === name)) throw new SetupError(`Two plugins are named ${name}.`);
    if (bundled.some((other) => other.name === name))
      warnings.push(`An outside plugin is named ${name}, so Skald's own is left out.`);
    for (const other of [...kept, ...earlier]) {
      const shared = Object.keys(config).filter((key) => key in (other.config ?? {}));
      if (shared.length)
        warnings.push(
          `Plugins ${other.name} and ${name} both declare ${shared.join(", ")}, and both get it as ${name} reads it.`,
        );
    }
  }
  const installed = [
    ...kept.map((plugin) => ({ plugin, isOutside: false })),
    ...outside.map((plugin) => ({ plugin, isOutside: true })),
  ];
  return { installed, warnings };
}
