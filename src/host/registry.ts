import type { ButtonAction, Command, PluginParts, Tool } from "../api/contract.ts";
import type { Service } from "../api/service.ts";
import type { GroupSetting } from "../api/setting.ts";
import { describeError, SetupError } from "../lib/errors.ts";
import type { Logger } from "../lib/log.ts";
import { SECOND, withDeadline } from "../lib/time.ts";

/** A contribution and the plugin that made it. */
export interface Owned<Item> {
  owner: string;
  item: Item;
}

const NAME_RULES = {
  tool: /^[\w-]{1,64}$/,
  command: /^[a-z\d_]{1,32}$/,
  button: /^[\w.-]{1,32}$/,
  setting: /^\w{1,32}$/,
  service: /^(?!model$|tokens$)\w{1,24}$/,
};
const START_DEADLINE = 60 * SECOND;
const STOP_DEADLINE = 10 * SECOND;

/** What the running plugins have contributed. The runtime's own commands are in it like any plugin's. */
export class Registry {
  readonly #plugins: Owned<PluginParts>[] = [];
  readonly #parts = new Map<keyof PluginParts, Owned<unknown>[]>();
  readonly #tools = new Map<string, Owned<Tool>>();
  readonly commands: Map<string, Owned<Command>> = new Map();
  readonly buttons: Map<string, Owned<ButtonAction>> = new Map();
  readonly settings: Map<string, Owned<GroupSetting>> = new Map();
  readonly services: Map<string, Owned<Service>> = new Map();

  constructor(private readonly log: Logger) {}

  add(owner: string, parts: PluginParts): void {
    if (this.#plugins.some((plugin) => plugin.owner === owner)) throw new SetupError(`Two plugins are named ${owner}.`);
    const claim = <Item>(
      kind: keyof typeof NAME_RULES,
      names: Map<string, Owned<Item>>,
      name: string,
      item: Item,
    ): void => {
      if (!NAME_RULES[kind].test(name)) throw new SetupError(`Plugin ${owner}: "${name}" is not a valid ${kind} name.`);
      const rival = names.get(name)?.owner;
      if (rival) throw new SetupError(`Plugins ${rival} and ${owner} both have a ${kind} named ${name}.`);
      names.set(name, { owner, item });
    };
    for (const tool of Array.isArray(parts.tools) ? parts.tools : []) claim("tool", this.#tools, tool.name, tool);
    for (const setting of parts.settings ?? []) claim("setting", this.settings, setting.key, setting);
    for (const service of parts.services ?? []) claim("service", this.services, service.name, service);
    for (const command of parts.commands ?? []) claim("command", this.commands, command.name, command);
    for (const [name, action] of Object.entries(parts.buttons ?? {})) claim("button", this.buttons, name, action);
    this.#plugins.push({ owner, item: parts });
    this.#parts.clear();
  }

  /** A tool from a changing list is left out if its name is taken or invalid. */
  get tools(): Owned<Tool>[] {
    const all = new Map(this.#tools);
    for (const { owner, item: list } of this.parts("tools")) {
      for (const item of Array.isArray(list) ? [] : list()) {
        if (!all.has(item.name) && NAME_RULES.tool.test(item.name)) all.set(item.name, { owner, item });
      }
    }
    return [...all.values()];
  }

  /** One part of each plugin that has it, in the order in which they were added. */
  parts<Name extends keyof PluginParts>(name: Name): Owned<NonNullable<PluginParts[Name]>>[] {
    if (!this.#parts.has(name)) this.#parts.set(name, this.#collect(name));
    return this.#parts.get(name) as Owned<NonNullable<PluginParts[Name]>>[];
  }

  #collect(name: keyof PluginParts): Owned<unknown>[] {
    return this.#plugins.flatMap(({ owner, item: parts }) => {
      const part = parts[name];
      return part ? [{ owner, item: typeof part === "function" ? part.bind(parts) : part }] : [];
    });
  }

  async start(): Promise<void> {
    for (const { owner, item: start } of this.parts("start")) {
      await withDeadline(START_DEADLINE, undefined, () => start()).catch((error: unknown) => {
        throw new SetupError(`Plugin ${owner} could not start: ${describeError(error)}`);
      });
    }
  }

  async stop(): Promise<void> {
    const stopping = this.parts("stop").map(({ owner, item: stop }) =>
      withDeadline(STOP_DEADLINE, undefined, () => stop()).catch((err: unknown) =>
        this.log.warn({ plugin: owner, err }, "could not stop"),
      ),
    );
    await Promise.all(stopping);
  }
}

declare module "../chats/parts.ts" {
  interface Parts {
    registry: Registry;
  }
}
