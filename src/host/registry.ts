import type { ButtonAction, Command, PluginParts, Tool } from "../api/contract.ts";
import type { Service } from "../api/service.ts";
import type { GroupSetting } from "../api/setting.ts";
import { SetupError } from "../lib/errors.ts";
import { isNamesake, namesakesIn } from "./later-parts.ts";
import { SEARCH_TOOL_NAMES } from "./tool-search.ts";

/** A contribution and the plugin that made it. */
export interface Owned<Item> {
  owner: string;
  item: Item;
}

/** All that one plugin, or one of the runtime's own sets of commands, has contributed. */
export interface Contribution extends Owned<PluginParts> {
  isOutside?: boolean;
}

const NAME_RULES = {
  tool: /^[\w-]{1,64}$/,
  command: /^[a-z\d_]{1,32}$/,
  button: /^[\w.-]{1,32}$/,
  setting: /^\w{1,32}$/,
  service: /^(?!model$|tokens$)\w{1,24}$/,
};

export type NameKind = keyof typeof NAME_RULES;

/** The names that the first release had for itself. Any other may have been an outside plugin's first. */
export type ReservedNames = Record<NameKind, readonly string[]>;

/** What a set of plugins contributes, by name. Making one throws `SetupError` if two of them clash. */
export class Catalog {
  readonly tools: Map<string, Owned<Tool>> = new Map();
  readonly commands: Map<string, Owned<Command>> = new Map();
  readonly buttons: Map<string, Owned<ButtonAction>> = new Map();
  readonly settings: Map<string, Owned<GroupSetting>> = new Map();
  readonly services: Map<string, Owned<Service>> = new Map();
  readonly owners: string[];
  readonly warnings: string[] = [];
  readonly #storageKeys = new Map<GroupSetting, string>();
  readonly #displaced = new Set<unknown>();
  readonly #parts = new Map<keyof PluginParts, Owned<unknown>[]>();

  constructor(
    private readonly contributions: readonly Contribution[],
    private readonly reserved: ReservedNames,
  ) {
    this.owners = contributions.map(({ owner }) => owner);
    for (const { owner, item: parts } of contributions) {
      const claim = <Item>(kind: NameKind, names: Map<string, Owned<Item>>, name: string, item: Item): void => {
        this.#makeWay(kind, name, names.get(name)?.owner, owner);
        if (names.has(name)) this.#displaced.add(names.get(name)?.item);
        names.set(name, { owner, item });
      };
      for (const name of namesakesIn(parts))
        this.warnings.push(`Plugin ${owner}: its "${name}" is not what Skald takes under that name, and is ignored.`);
      for (const tool of Array.isArray(parts.tools) ? parts.tools : []) claim("tool", this.tools, tool.name, tool);
      for (const setting of parts.settings ?? []) {
        const displaced = this.settings.get(setting.key);
        if (displaced) this.#storageKeys.set(displaced.item, `${displaced.owner}.${setting.key}`);
        claim("setting", this.settings, setting.key, setting);
      }
      for (const service of parts.services ?? []) claim("service", this.services, service.name, service);
      for (const command of parts.commands ?? []) claim("command", this.commands, command.name, command);
      for (const [name, action] of Object.entries(parts.buttons ?? {})) claim("button", this.buttons, name, action);
    }
    for (const { owner, item } of SEARCH_TOOL_NAMES.flatMap((name) => this.tools.get(name) ?? []))
      this.warnings.push(`Plugin ${owner} has a tool named ${item.name}, so Skald's tool search is left out.`);
  }

  #makeWay(kind: NameKind, name: string, holder: string | undefined, owner: string): void {
    if (!NAME_RULES[kind].test(name)) throw new SetupError(`Plugin ${owner}: "${name}" is not a valid ${kind} name.`);
    if (!this.mayTake(kind, name, holder, owner))
      throw new SetupError(`Plugins ${holder} and ${owner} both have a ${kind} named ${name}.`);
    if (holder) this.warnings.push(`Plugin ${owner} has a ${kind} named ${name}, so Skald's own is left out.`);
  }

  mayTake(kind: NameKind, name: string, holder: string | undefined, owner: string): boolean {
    if (!holder) return NAME_RULES[kind].test(name);
    const isOutside = (who: string): boolean => this.contributions.some((one) => one.owner === who && one.isOutside);
    return isOutside(owner) && !isOutside(holder) && !this.reserved[kind].includes(name);
  }

  /** A service that has given way must not be used, since the keys under its name are the other's. */
  hasGivenWay(service: Service): boolean {
    return this.#displaced.has(service);
  }

  /** A setting that has given way keeps its value apart, or its plugin would act on the other's. */
  storageKeyOf(setting: GroupSetting): string {
    return this.#storageKeys.get(setting) ?? setting.key;
  }

  /** One part of each plugin that has it, in the order of the plugins. */
  parts<Name extends keyof PluginParts>(name: Name): Owned<NonNullable<PluginParts[Name]>>[] {
    if (!this.#parts.has(name))
      this.#parts.set(
        name,
        this.contributions.flatMap((one) => partOf(one, name) ?? []),
      );
    return this.#parts.get(name) as Owned<NonNullable<PluginParts[Name]>>[];
  }
}

export function partOf<Name extends keyof PluginParts>(
  { owner, item: parts }: Contribution,
  name: Name,
): Owned<NonNullable<PluginParts[Name]>> | undefined {
  const part: unknown = isNamesake(parts, name) ? undefined : parts[name];
  const item = (typeof part === "function" ? part.bind(parts) : part) as PluginParts[Name];
  return item ? { owner, item } : undefined;
}

/** The catalog of the plugins that are running now. A reload swaps it whole. */
export interface Registry {
  current: Catalog;
  /** While plugins are being set up and started: those that the next catalog will have, so far. */
  coming?: Contribution[];
}
