import { isDeepStrictEqual } from "node:util";
import type { Config } from "./schema.ts";
import type { StoredValues } from "./stored.ts";

export interface Origin {
  kind: "environment" | "dotenv" | "console" | "file";
  /** As it is written there. */
  value: unknown;
}

/** The settings as the sources now give them. */
export interface LoadedConfig {
  wanted: Config;
  stored: StoredValues;
  /** The stored addresses that are not in use, because a key from the file or the environment would go to them. */
  setAside: string[];
  /** By key, for those that are set. */
  origins: Record<string, Origin | undefined>;
  /** The operators that are named in words, such as `qq:123`. */
  operatorRefs: string[];
}

/** The config while the bot runs. Each snapshot is frozen, so whoever holds one sees one consistent whole. */
export class LiveConfig {
  #loaded: LoadedConfig;
  #current: Config;
  readonly #followers: ((loaded: LoadedConfig) => void)[] = [];

  constructor(
    first: LoadedConfig,
    /** Reads the sources again, with what the console has stored, and changes nothing. Throws `SetupError` if any key is bad. */
    readonly read: (stored: StoredValues) => LoadedConfig,
  ) {
    this.#loaded = first;
    this.#current = Object.freeze(first.wanted);
  }

  /** It differs from what is wanted in the keys that need a restart. */
  get current(): Config {
    return this.#current;
  }

  get loaded(): LoadedConfig {
    return this.#loaded;
  }

  onSwap(follow: (loaded: LoadedConfig) => void): void {
    this.#followers.push(follow);
  }

  swap(loaded: LoadedConfig, current: Config = loaded.wanted): void {
    for (const follow of this.#followers) follow(loaded);
    this.#loaded = loaded;
    this.#current = Object.freeze(current);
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
