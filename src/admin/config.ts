import { isDeepStrictEqual } from "node:util";
import PQueue from "p-queue";
import type { Models } from "../chats/models.ts";
import type { ConfigChange, LiveConfig, LoadedConfig } from "../config/live.ts";
import { changeBetween } from "../config/live.ts";
import type { Config } from "../config/schema.ts";
import { coreShape, isLiveCoreKey, secretsIn } from "../config/schema.ts";
import { partnerOf } from "../config/stored.ts";
import type { InstalledPlugin, Plugins } from "../host/plugins.ts";
import { SetupError } from "../lib/errors.ts";
import type { Logger } from "../lib/log.ts";
import type { MasterKey } from "../lib/master-key.ts";
import type { AddressGuard } from "../lib/net/guard.ts";
import type { Redactor } from "../lib/redactor.ts";
import { MINUTE } from "../lib/time.ts";
import { checkLocalModel } from "../models/local/index.ts";
import type { Store } from "../store/index.ts";
import { readStoredConfig, writeStoredConfig } from "../store/stored-config.ts";
import {
  type ConfigPatch,
  checkEndpoints,
  checkLocalModels,
  type KeyView,
  patched,
  shapesOf,
  viewOf,
} from "./config-forms.ts";
import type { Actor, Gate } from "./gate.ts";
import { Refusal } from "./gate.ts";

type Outcome = Omit<ConfigChange, "config">;

export interface ConfigAdminNeeds {
  gate: Gate;
  store: Store;
  masterKey: MasterKey;
  guard: AddressGuard;
  config: LiveConfig;
  redactor: Redactor;
  models: Models;
  plugins: Plugins;
  installed: readonly InstalledPlugin[];
  log: Logger;
  /** Follows each change that was not refused. With `tellOthers`, it has reached only this process so far. */
  onReloaded(tellOthers: boolean): void;
}

/** Changes the config while the bot runs: all of a change's live keys, or none. Work under way keeps the config that it began with. */
export class ConfigAdmin {
  readonly #changes = new PQueue({ concurrency: 1 });

  constructor(private readonly needs: ConfigAdminNeeds) {}

  /** Reads the config again. */
  reload(actor: Actor): Promise<Outcome> {
    // A command reaches one process of several. A signal is sent to each by the operator.
    return this.#asChange(actor, !actor.atServer, async () => this.#apply(await this.#read()));
  }

  /** Stores values between the environment and the file, which is never written. */
  change(actor: Actor, patch: ConfigPatch): Promise<Outcome> {
    const { store, masterKey, config, installed, guard } = this.needs;
    const save = ({ stored }: LoadedConfig): Promise<void> =>
      store.durably(({ meta }) => writeStoredConfig(meta, masterKey, stored));
    const work = async (): Promise<Outcome> => {
      const before = await this.#read();
      const after = config.read(patched(patch, before, installed));
      checkLocalModels(after);
      await checkEndpoints(patch, before, after, guard);
      // A key that waits for a restart must not be what stops that.
      this.#check(after.wanted);
      await save(after);
      return this.#apply(after).catch(async (error: unknown) => {
        await save(before);
        throw error;
      });
    };
    return this.#asChange(actor, true, () => store.locks.hold("stored config", AbortSignal.timeout(MINUTE), work));
  }

  view(actor: Actor): KeyView[] {
    const { gate, config, installed } = this.needs;
    gate.asOperator(actor);
    const [current, wanted]: Record<string, unknown>[] = [config.current, config.loaded.wanted];
    return [...shapesOf(installed)].map(([key, declared]) => ({
      ...viewOf(key, declared, config.loaded),
      isLive: this.#isLive(key, config.loaded.wanted),
      isPending: !isDeepStrictEqual(current?.[key], wanted?.[key]),
    }));
  }

  async #asChange(actor: Actor, tellOthers: boolean, work: () => Promise<Outcome>): Promise<Outcome> {
    const { gate, log, redactor, onReloaded } = this.needs;
    gate.asOperator(actor);
    const { changed, needRestart } = await this.#changes.add(work).catch((error: unknown) => {
      if (!(error instanceof SetupError)) throw error;
      log.error({ err: error }, "the config was not reloaded, and nothing has changed");
      throw new Refusal("invalid", redactor.redact(error.message));
    });
    log.info({ by: actor.id, changed, needRestart }, "reloaded the config");
    onReloaded(tellOthers);
    return { changed, needRestart };
  }

  async #read(): Promise<LoadedConfig> {
    const { config, store, masterKey } = this.needs;
    return config.read(await readStoredConfig(store.meta, masterKey));
  }

  #isLive(key: string, wanted: Config): boolean {
    const { config, plugins } = this.needs;
    if (key === "PLUGINS_DISABLED") return plugins.canSwitch(config.current, wanted);
    if (key in coreShape) return isLiveCoreKey(key);
    // An address and its key change together, or the old key would go to the new server.
    return [key, partnerOf(key) ?? key].every((name) => plugins.isLiveKey(name, wanted));
  }

  #check(config: Config): void {
    this.needs.models.prepare(config);
    checkLocalModel(config);
  }

  async #apply(loaded: LoadedConfig): Promise<ConfigChange> {
    const { config, redactor, plugins } = this.needs;
    const { wanted } = loaded;
    redactor.add(...secretsIn(wanted));
    let change = changeBetween(config.current, wanted, (key) => this.#isLive(key, wanted));
    if (!change.changed.length) {
      config.swap(loaded, config.current);
      return change;
    }
    this.#check(change.config);
    await plugins.switchTo(change, (notTaken) => {
      const { changed } = change;
      change = changeBetween(config.current, wanted, (key) => changed.includes(key) && !notTaken.includes(key));
      config.swap(loaded, change.config);
    });
    return change;
  }
}
