import PQueue from "p-queue";
import type { Models } from "../chats/models.ts";
import type { ConfigChange, LiveConfig } from "../config/live.ts";
import { changeBetween } from "../config/live.ts";
import { coreShape, isLiveCoreKey, secretsIn } from "../config/schema.ts";
import type { Plugins } from "../host/plugins.ts";
import { SetupError } from "../lib/errors.ts";
import type { Logger } from "../lib/log.ts";
import type { Redactor } from "../lib/redactor.ts";
import { checkLocalModel } from "../models/local/index.ts";
import type { Actor, Gate } from "./gate.ts";
import { Refusal } from "./gate.ts";

export interface ConfigAdminNeeds {
  gate: Gate;
  config: LiveConfig;
  redactor: Redactor;
  models: Models;
  plugins: Plugins;
  log: Logger;
  /** Follows each reload that was not refused. */
  onReloaded(actor: Actor): void;
}

/** Changes the config while the bot runs. */
export class ConfigAdmin {
  readonly #reloads = new PQueue({ concurrency: 1 });

  constructor(private readonly needs: ConfigAdminNeeds) {}

  /** Reads the config again, and swaps in all of its live keys or none. Work under way keeps the config that it began with. */
  async reload(actor: Actor): Promise<Omit<ConfigChange, "config">> {
    const { gate, log, redactor, onReloaded } = this.needs;
    gate.asOperator(actor);
    const { changed, needRestart } = await this.#reloads
      .add(() => this.#apply())
      .catch((error: unknown) => {
        if (!(error instanceof SetupError)) throw error;
        log.error({ err: error }, "the config was not reloaded, and nothing has changed");
        throw new Refusal("invalid", redactor.redact(error.message));
      });
    log.info({ by: actor.id, changed, needRestart }, "reloaded the config");
    onReloaded(actor);
    return { changed, needRestart };
  }

  async #apply(): Promise<ConfigChange> {
    const { config, redactor, models, plugins } = this.needs;
    const wanted = config.read();
    redactor.add(...secretsIn(wanted.config));
    const isLive = (key: string): boolean => {
      if (key === "PLUGINS_DISABLED") return plugins.canSwitch(config.current, wanted.config);
      return key in coreShape ? isLiveCoreKey(key) : plugins.isLiveKey(key, wanted.config);
    };
    let change = changeBetween(config.current, wanted.config, isLive);
    if (!change.changed.length) return change;
    models.prepare(change.config);
    checkLocalModel(change.config);
    await plugins.switchTo(change, (notTaken) => {
      const { changed } = change;
      change = changeBetween(config.current, wanted.config, (key) => changed.includes(key) && !notTaken.includes(key));
      config.swap({ ...wanted, config: change.config });
    });
    return change;
  }
}
