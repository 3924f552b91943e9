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
export { asData, frameMessage } from "./agent/frames.ts";
export type { Attachment, Message, Sender } from "./channels/events.ts";
export type { ConfigOf } from "./config/schema.ts";
export { setting } from "./config/setting.ts";
export type { Finding } from "./doctor/finding.ts";
export { examineService } from "./doctor/service.ts";
export { panelFooter } from "./groups/panel/footer.ts";
export { type Credentials, type Service, type ServiceAccess, ServiceRefusal } from "./groups/service.ts";
export type { GroupSetting } from "./groups/settings.ts";
export type * from "./host/contract.ts";
export type * from "./host/scope.ts";
export type { Logger } from "./log.ts";
export type { Usage } from "./models/model.ts";
export { readBody, readStart } from "./net/body.ts";
export type { Fetch } from "./net/fetch.ts";
export type { AddressGuard } from "./net/guard.ts";
export { callService, checkService } from "./net/service-call.ts";
export type { History } from "./store/chat-history.ts";
export type { HistoryEntry, HistoryQuery } from "./store/history.ts";
export type { Migration } from "./store/migrate.ts";
export type { TextIndex } from "./store/search.ts";
export type { Storage } from "./store/storage.ts";
export type { DueTimer, Timer, TimerChange, Timers } from "./store/timers.ts";
export { clip, clipMiddle, oneLine, sliceWhole, storable } from "./text/clip.ts";
export { decodeUtf8 } from "./text/decode.ts";
export * from "./text/documents.ts";
export { defineTexts, inEachLocale, type Label, type Locale } from "./text/locale.ts";
export { pageOf } from "./text/pages.ts";
export { Unavailable } from "./turn/unavailable.ts";
export { describeError, SetupError } from "./util/errors.ts";
export { imageType, isPicture } from "./util/image-type.ts";
export { canonicalTimezone, localTime, momentOf, startOfDay } from "./util/local-time.ts";
export { backoff, DAY, HOUR, MINUTE, pause, SECOND, withDeadline } from "./util/time.ts";
