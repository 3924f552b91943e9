import { isDeepStrictEqual } from "node:util";
import type { Config } from "./schema.ts";

/** The settings as the sources now give them. */
export interface LoadedConfig {
  config: Config;
  /** The operators that are named in words, such as `qq:123`. */
  operatorRefs: string[];
}

/** The config while the bot runs. Each snapshot is frozen, so whoever holds one sees one consistent whole. */
export class LiveConfig {
  #loaded: LoadedConfig;

  constructor(
    first: LoadedConfig,
    /** Reads the sources again, and changes nothing. Throws `SetupError` if any key is bad. */
    readonly read: () => LoadedConfig,
  ) {
    this.#loaded = first;
    Object.freeze(first.config);
  }

  get current(): Config {
    return this.#loaded.config;
  }

  get operatorRefs(): string[] {
    return this.#loaded.operatorRefs;
  }

  swap(next: LoadedConfig): void {
    Object.freeze(next.config);
    this.#loaded = next;
  }
}

export interface ConfigChange {
  /** The wanted values of the live keys, and the present values of the others. */
  config: Config;
  changed: string[];
  needRestart: string[];
}

export function changeBetween(current: Config, wanted: Config, isLive: (key: string) => boolean): ConfigChange {
  const [from, to]: [Record<string, unknown>, Record<string, unknown>] = [current, wanted];
  const differing = Object.keys({ ...from, ...to }).filter((key) => !isDeepStrictEqual(from[key], to[key]));
  const changed = differing.filter(isLive);
  return {
    config: { ...current, ...Object.fromEntries(changed.map((key) => [key, to[key]])) },
    changed,
    needRestart: differing.filter((key) => !isLive(key)),
  };
}
