import type { Host, Plugin, PluginParts } from "../api/contract.ts";
import type { ConfigChange } from "../config/live.ts";
import type { Config } from "../config/schema.ts";
import { markedLive } from "../config/schema.ts";
import type { Background } from "../lib/background.ts";
import { describeError, SetupError } from "../lib/errors.ts";
import type { Logger } from "../lib/log.ts";
import type { Store } from "../store/index.ts";
import type { HookRunner } from "./hook-runner.ts";
import { ownKeysOf } from "./host.ts";
import type { Contribution, Registry, ReservedNames } from "./registry.ts";
import { Catalog, partOf } from "./registry.ts";

export interface InstalledPlugin {
  plugin: Plugin;
  isOutside: boolean;
}

export interface PluginsNeeds {
  installed: readonly InstalledPlugin[];
  /** The runtime's own commands and buttons. */
  builtIns(config: Config): Contribution[];
  reserved: ReservedNames;
  store: Store;
  registry: Registry;
  runner: HookRunner;
  background: Background;
  log: Logger;
  hostFor(plugin: Plugin, config: Config): Host;
  /** Resolves when the work that may still be using a plugin has ended. */
  presentJobsDone(): Promise<void>;
}

export function isEnabled({ name }: Plugin, config: Config): boolean {
  return !config.PLUGINS_DISABLED.includes(name);
}

/** Sets plugins up, starts and stops them, at the start and whenever `PLUGINS_DISABLED` changes. */
export class Plugins {
  /** Those that are set up and not yet stopped. One that has been switched off stays until its work is done. */
  readonly #live = new Map<string, Contribution>();

  constructor(private readonly needs: PluginsNeeds) {}

  /** Brings each plugin's tables up to date and collects what it contributes. */
  async setUp(config: Config): Promise<void> {
    const contributions = await this.#contributions(config);
    this.#adopt(contributions, this.#catalog(contributions, config));
  }

  async start(): Promise<void> {
    for (const contribution of this.#live.values()) await this.#start(contribution);
  }

  async stop(): Promise<void> {
    await Promise.all([...this.#live.values()].map((contribution) => this.#stop(contribution)));
  }

  /** Whether a change to one of the plugins' keys can take effect without a restart. */
  isLiveKey(key: string, wanted: Config): boolean {
    const takesIt = ({ plugin }: InstalledPlugin): boolean => {
      const running = isEnabled(plugin, wanted) ? this.#live.get(plugin.name) : undefined;
      // Its channel was made at the start, and stays.
      if (!running) return !plugin.channel;
      const marked = markedLive(plugin.config ?? {});
      return partOf(running, "onConfig") !== undefined && (!marked.length || marked.includes(key));
    };
    return this.needs.installed.filter(({ plugin }) => key in (plugin.config ?? {})).every(takesIt);
  }

  /** A plugin's channel starts and stops only with the process. */
  canSwitch(current: Config, wanted: Config): boolean {
    return this.needs.installed.every(
      ({ plugin }) => !plugin.channel || isEnabled(plugin, current) === isEnabled(plugin, wanted),
    );
  }

  /**
   * Moves to another config. At the moment of the change it calls `commit` with the keys that a plugin failed to take.
   * If a plugin cannot start, nothing changes.
   */
  async switchTo(change: ConfigChange, commit: (notTaken: string[]) => void): Promise<void> {
    const { registry, runner, background } = this.needs;
    const before = registry.current;
    const added: Contribution[] = [];
    try {
      const contributions = await this.#contributions(change.config);
      const catalog = this.#catalog(contributions, change.config);
      for (const contribution of contributions.filter((one) => this.#live.get(one.owner) !== one)) {
        added.push(contribution);
        await this.#start(contribution);
      }
      commit(await this.#reconfigure(change));
      this.#adopt(contributions, catalog);
    } catch (error) {
      registry.coming = undefined;
      await Promise.all(added.map((contribution) => this.#stop(contribution)));
      throw error;
    }
    for (const running of [...this.#live.values()].filter((one) => !added.includes(one))) {
      const { owner } = running;
      for (const other of added)
        await runner.notify("onPluginStart", owner, () => partOf(running, "onPluginStart")?.item(other.owner));
      if (before.owners.includes(owner) && !registry.current.owners.includes(owner))
        background.run(`stopping ${owner}`, () => this.#retire(running));
    }
  }

  /** Returns the keys of the plugins that failed. */
  async #reconfigure({ config, changed }: ConfigChange): Promise<string[]> {
    const notTaken: string[] = [];
    for (const { plugin } of this.needs.installed) {
      const running = this.#live.get(plugin.name);
      const onConfig = running && partOf(running, "onConfig")?.item;
      const keys = changed.filter((key) => key in (plugin.config ?? {}));
      if (!onConfig || !keys.length) continue;
      if (!(await this.needs.runner.notify("onConfig", plugin.name, () => onConfig(ownKeysOf(plugin, config)))))
        notTaken.push(...keys);
    }
    return notTaken;
  }

  async #contributions(config: Config): Promise<Contribution[]> {
    const contributions: Contribution[] = [];
    this.needs.registry.coming = contributions;
    for (const { plugin, isOutside } of this.needs.installed.filter((one) => isEnabled(one.plugin, config))) {
      contributions.push(
        this.#live.get(plugin.name) ?? { owner: plugin.name, item: await this.#setUp(plugin, config), isOutside },
      );
    }
    return contributions;
  }

  async #setUp(plugin: Plugin, config: Config): Promise<PluginParts> {
    const { store, runner, hostFor } = this.needs;
    try {
      if (plugin.migrations) await store.migrate(plugin.name, plugin.migrations);
      return await runner.call("setup", plugin.name, undefined, () => plugin.setup(hostFor(plugin, config)));
    } catch (error) {
      if (error instanceof SetupError) throw error;
      throw new SetupError(`Plugin ${plugin.name} could not be set up: ${describeError(error)}`);
    }
  }

  #catalog(contributions: Contribution[], config: Config): Catalog {
    return new Catalog([...this.needs.builtIns(config), ...contributions], this.needs.reserved);
  }

  #adopt(contributions: Contribution[], catalog: Catalog): void {
    const { registry, log } = this.needs;
    for (const warning of catalog.warnings) if (!registry.current.warnings.includes(warning)) log.warn(warning);
    for (const contribution of contributions) this.#live.set(contribution.owner, contribution);
    registry.current = catalog;
    registry.coming = undefined;
  }

  async #start(contribution: Contribution): Promise<void> {
    const { owner } = contribution;
    await this.needs.runner
      .call("start", owner, undefined, () => partOf(contribution, "start")?.item())
      .catch((error: unknown) => {
        throw new SetupError(`Plugin ${owner} could not start: ${describeError(error)}`);
      });
  }

  async #retire(contribution: Contribution): Promise<void> {
    await this.needs.presentJobsDone();
    const isBack = this.needs.registry.current.owners.includes(contribution.owner);
    if (!isBack && this.#live.get(contribution.owner) === contribution) await this.#stop(contribution);
  }

  async #stop(contribution: Contribution): Promise<void> {
    this.#live.delete(contribution.owner);
    await this.needs.runner.notify("stop", contribution.owner, () => partOf(contribution, "stop")?.item());
  }
}
