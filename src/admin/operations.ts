import type { Writable } from "node:stream";
import type { Finding } from "../api/finding.ts";
import type { LastCall, ServiceHealth } from "../chats/health.ts";
import { MODEL_KEY } from "../chats/secrets.ts";
import type { LiveConfig } from "../config/live.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { HookRunner } from "../host/hook-runner.ts";
import { type InstalledPlugin, isEnabled } from "../host/plugins.ts";
import type { Registry } from "../host/registry.ts";
import type { Tools } from "../host/tools.ts";
import type { Logger } from "../lib/log.ts";
import type { LogLine, LogTail } from "../lib/log-tail.ts";
import type { Label } from "../lib/text/locale.ts";
import { missingModelKeys } from "../models/index.ts";
import type { Store } from "../store/index.ts";
import { withDatabase } from "../store/open.ts";
import type { Actor, Gate } from "./gate.ts";
import { Refusal } from "./gate.ts";

export const LOG_LEVELS = ["debug", "info", "warn", "error"] as const;

export interface Health {
  channels: { name: string; bot: string; ok: boolean }[];
  services: { name: string; label: Label; isSet: boolean; last?: LastCall }[];
  /** What plugins say of their connections. */
  findings: Finding[];
  waiting: number;
  unsent: number;
  uptimeSeconds: number;
}

export interface PluginState {
  name: string;
  isOutside: boolean;
  isEnabled: boolean;
  isRunning: boolean;
  tools: string[];
  commands: string[];
  findings: Finding[];
}

export interface OperationsNeeds {
  gate: Gate;
  store: Store;
  config: LiveConfig;
  gateway: Gateway;
  registry: Registry;
  runner: HookRunner;
  tools: Tools;
  health: ServiceHealth;
  installed: readonly InstalledPlugin[];
  log: Logger;
  logTail: LogTail | undefined;
  /** The checks of `skald doctor`. */
  examine(): Promise<Finding[]>;
  /** Those among them that cost nothing. */
  examinePlatform(name: string): Promise<Finding[]>;
}

/** How the bot as a whole is doing. For operators alone. */
export class OperationsAdmin {
  #examining: Promise<Finding[]> | undefined;
  #isBackingUp = false;

  constructor(private readonly needs: OperationsNeeds) {}

  #findingsOf(owner: string): Finding[] {
    const { registry, runner } = this.needs;
    const status = registry.current.parts("status").find((part) => part.owner === owner)?.item;
    return (status && runner.callNow("status", owner, () => [...status()])) ?? [];
  }

  async health(actor: Actor): Promise<Health> {
    const { gate, gateway, store, registry, health, config } = this.needs;
    gate.asOperator(actor);
    const services = [
      { name: MODEL_KEY, label: { en: "Model", "zh-CN": "模型" }, isSet: !missingModelKeys(config.current).length },
      ...[...registry.current.services.values()].map(({ item: { name, label, operator } }) => ({
        name,
        label,
        isSet: operator !== undefined,
      })),
    ];
    return {
      channels: Object.entries(await gateway.health()).map(([name, ok]) => ({
        name,
        ok,
        bot: gateway.profile(name).bot.username,
      })),
      services: services.map((service) => ({ ...service, last: health.of(service.name) })),
      findings: registry.current.owners.flatMap((owner) => this.#findingsOf(owner)),
      waiting: await store.inbox.depth(),
      unsent: await store.outbox.depth(),
      uptimeSeconds: Math.round(process.uptime()),
    };
  }

  plugins(actor: Actor): PluginState[] {
    const { gate, installed, registry, config } = this.needs;
    gate.asOperator(actor);
    const [tools, commands] = [this.needs.tools.all(), [...registry.current.commands.values()]];
    return installed.map(({ plugin, isOutside }) => {
      const namesIn = (parts: { owner: string; item: { name: string } }[]): string[] =>
        parts.filter(({ owner }) => owner === plugin.name).map(({ item }) => item.name);
      return {
        name: plugin.name,
        isOutside,
        isEnabled: isEnabled(plugin, config.loaded.wanted),
        isRunning: registry.current.owners.includes(plugin.name),
        tools: namesIn(tools),
        commands: namesIn(commands),
        findings: this.#findingsOf(plugin.name),
      };
    });
  }

  /** They make paid calls, so those who ask at the same time share one run. */
  doctor(actor: Actor, platform?: string): Promise<Finding[]> {
    this.needs.gate.asOperator(actor);
    if (platform) return this.needs.examinePlatform(platform);
    this.#examining ??= this.needs.examine().finally(() => {
      this.#examining = undefined;
    });
    return this.#examining;
  }

  /** The last of this process's lines after a number, oldest first. `last` is the number to go on from. */
  log(
    actor: Actor,
    query: { after: number; limit: number; level: (typeof LOG_LEVELS)[number]; chatId?: number },
  ): { items: LogLine[]; last: number } {
    this.needs.gate.asOperator(actor);
    const lines = this.needs.logTail?.after(query.after) ?? [];
    const levels: string[] = LOG_LEVELS.slice(LOG_LEVELS.indexOf(query.level));
    const wanted = lines.filter(
      ({ level, fields }) => levels.includes(level) && (query.chatId === undefined || fields.chat === query.chatId),
    );
    return { items: wanted.slice(-query.limit), last: lines.at(-1)?.number ?? query.after };
  }

  /** Refuses at once, or returns the work. It reads on a connection of its own, so that a slow download holds up nothing. */
  backup(actor: Actor, output: Writable): Promise<void> {
    const { gate, config, log } = this.needs;
    gate.asOperator(actor);
    if (this.#isBackingUp) throw new Refusal("invalid", "A backup is being downloaded already.");
    this.#isBackingUp = true;
    log.info({ by: actor.id }, "a backup is being downloaded from the console");
    const write = async (): Promise<void> => {
      const { writeBackup } = await import("../store/backup-file.ts");
      await withDatabase(config.current, { log, claim: "beside" }, (database) => writeBackup(database, output));
    };
    return write().finally(() => {
      this.#isBackingUp = false;
    });
  }
}
