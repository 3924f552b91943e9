// The public API, `skald-bot/plugin`. Bundled plugins use nothing else, so an outside one can do all that they do.
import type * as z from "zod";
import type { ConfigShape } from "./config/schema.ts";
import type { Plugin, Tool } from "./host/contract.ts";

/**
 * A plugin is the default export of a module:
 *
 * ```ts
 * export default definePlugin({ name: "dice", setup: () => ({ tools: [roll] }) });
 * ```
 */
export function definePlugin<Shape extends ConfigShape = Record<never, never>>(plugin: Plugin<Shape>): Plugin<Shape> {
  return plugin;
}

/** Gives `run` the types of the parameters. */
export function defineTool<Parameters extends z.ZodType>(tool: Tool<Parameters>): Tool {
  return tool;
}

export * as z from "zod";
export type { Attachment, Message, Sender } from "./channels/events.ts";
export type { ConfigOf } from "./config/schema.ts";
export { setting } from "./config/setting.ts";
export type * from "./host/contract.ts";
export type * from "./host/scope.ts";
export type { Logger } from "./log.ts";
export type { Fetch } from "./net/fetch.ts";
export type { Storage } from "./store/storage.ts";
export { clip, clipMiddle, oneLine } from "./text/clip.ts";
export { defineTexts, type Label, type Locale } from "./text/locale.ts";
export { describeError } from "./util/errors.ts";
export { canonicalTimezone, localTime } from "./util/local-time.ts";
export { DAY, HOUR, MINUTE, SECOND, withDeadline } from "./util/time.ts";
