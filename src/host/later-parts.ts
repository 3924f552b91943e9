import type { PluginParts } from "../api/contract.ts";

const isFunction = (part: unknown): boolean => typeof part === "function";

function isListWith(member: string): (part: unknown) => boolean {
  return (part) => Array.isArray(part) && part.every((item) => member in Object(item));
}

/** The parts that came after 0.1.0, whose plugins could keep anything of their own under these names. */
const FORMS: Partial<Record<keyof PluginParts, (part: unknown) => boolean>> = {
  toolGuide: (part) => Boolean(Object(part).title && Object(part).tools),
  lists: isListWith("page"),
  accounts: isListWith("begin"),
  character: isFunction,
  standsIn: isFunction,
  present: isFunction,
  mask: isFunction,
  status: isFunction,
  onJoin: isFunction,
  onConnect: isFunction,
  onConfig: isFunction,
  onSetting: isFunction,
  onPluginStart: isFunction,
};

/** Whether a plugin has something else than the runtime's part under that name. */
export function isNamesake(parts: PluginParts, name: keyof PluginParts): boolean {
  return Boolean(parts[name]) && FORMS[name]?.(parts[name]) === false;
}

export function namesakesIn(parts: PluginParts): string[] {
  return (Object.keys(FORMS) as (keyof PluginParts)[]).filter((name) => isNamesake(parts, name));
}
