// The public API, `skald-bot/plugin`. Bundled plugins use nothing else, so an outside one can do all that they do.
import type * as z from "zod";
import type { Plugin, Tool } from "./api/contract.ts";
import type { ConfigShape } from "./api/setting.ts";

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
export type * from "./api/contract.ts";
export type { Attachment, Message, Sender } from "./api/events.ts";
export { isPicture } from "./api/events.ts";
export { examineService } from "./api/examine-service.ts";
export type { Finding } from "./api/finding.ts";
export { panelFooter } from "./api/footer.ts";
export { asData, frameMessage } from "./api/frames.ts";
export type { Erasure, History, HistoryEntry, HistoryQuery } from "./api/history.ts";
export type { Usage } from "./api/model.ts";
export type * from "./api/scope.ts";
export { type Credentials, type Service, type ServiceAccess, ServiceRefusal } from "./api/service.ts";
export { callService, checkService } from "./api/service-call.ts";
export type { ConfigOf, GroupSetting } from "./api/setting.ts";
export { setting } from "./api/setting.ts";
export type { Migration, Storage, TextIndex } from "./api/storage.ts";
export type { DueTimer, Timer, TimerChange, Timers } from "./api/timers.ts";
export { Unavailable } from "./api/unavailable.ts";
export { describeError, SetupError } from "./lib/errors.ts";
export { imageType } from "./lib/image-type.ts";
export { canonicalTimezone, localTime, momentOf, startOfDay } from "./lib/local-time.ts";
export type { Logger } from "./lib/log.ts";
export { readBody, readStart } from "./lib/net/body.ts";
export type { Fetch } from "./lib/net/fetch.ts";
export type { AddressGuard } from "./lib/net/guard.ts";
export { clip, clipMiddle, oneLine, sliceWhole, storable } from "./lib/text/clip.ts";
export { decodeUtf8 } from "./lib/text/decode.ts";
export * from "./lib/text/documents.ts";
export { defineTexts, inEachLocale, type Label, type Locale } from "./lib/text/locale.ts";
export { pageOf } from "./lib/text/pages.ts";
export { backoff, DAY, HOUR, MINUTE, pause, SECOND, withDeadline } from "./lib/time.ts";
