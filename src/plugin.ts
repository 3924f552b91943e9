// The public API, `skald-bot/plugin`, from everyday to expert. Bundled plugins use nothing else, so an outside one
// can do all that they do.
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

// Every plugin: what it gives, what it is handed, its config keys and its words in both languages.

export * as z from "zod";
export type * from "./api/contract.ts";
export type { Attachment, ChatKind, Message, Quoted, Sender } from "./api/events.ts";
export { defineGesture } from "./api/gesture.ts";
export type * from "./api/group.ts";
export type * from "./api/scope.ts";
export { type ConfigOf, type GroupSetting, setting } from "./api/setting.ts";
export { describeError, NotFetched, SetupError } from "./lib/errors.ts";
export type { Logger } from "./lib/log.ts";
export { defineTexts, inEachLocale, type Label, type Locale } from "./lib/text/locale.ts";

// Keeping things, and doing them later.

export type { Erasure, History, HistoryEntry, HistoryQuery, HistorySpan } from "./api/history.ts";
export { isErased } from "./api/history.ts";
export * from "./api/lists.ts";
export type { Migration, Storage, TextIndex } from "./api/storage.ts";
export type { DueTimer, Timer, TimerChange, Timers } from "./api/timers.ts";
export { choosesSilence, lastHeard, THE_GROUP } from "./api/unasked.ts";
export { canonicalTimezone, localTime, momentOf, startOfDay } from "./lib/local-time.ts";
export { backoff, DAY, HOUR, MINUTE, pause, SECOND, withDeadline } from "./lib/time.ts";

// Text for the model and for the chat, and the files that members send.

export { changeStored } from "./api/change-stored.ts";
export { entryId, postedEntry, writtenId } from "./api/entry-id.ts";
export { isPicture } from "./api/events.ts";
export { panelFooter, STYLE_MENU } from "./api/footer.ts";
export { asData, frameMessage, quoted } from "./api/frames.ts";
export { imageType } from "./lib/image-type.ts";
export { clip, clipMiddle, oneLine, sliceWhole, storable } from "./lib/text/clip.ts";
export { decodeUtf8 } from "./lib/text/decode.ts";
export * from "./lib/text/documents.ts";
export { renderMarkdown } from "./lib/text/markdown.ts";
export { asMarkdownCode, asMarkdownText } from "./lib/text/markdown-escape.ts";
export { endingOf } from "./lib/text/model-endings.ts";
export { readModelText } from "./lib/text/model-markup.ts";
export * from "./lib/text/numerals.ts";
export { pageOf } from "./lib/text/pages.ts";
export * from "./lib/text/words.ts";

// Outside services, paid or not.

export type { Account, Vault } from "./api/accounts.ts";
export { examineService } from "./api/examine-service.ts";
export type { Finding } from "./api/finding.ts";
export type { Usage } from "./api/model.ts";
export { type Credentials, type Service, type ServiceAccess, ServiceRefusal } from "./api/service.ts";
export { callService, checkService, postToService } from "./api/service-call.ts";
export { Declined, Unavailable } from "./api/unavailable.ts";
export { readBody, readStart } from "./lib/net/body.ts";
export type { Fetch } from "./lib/net/fetch.ts";
export type { AddressGuard } from "./lib/net/guard.ts";
export type { OnRequest, WantedPackage } from "./lib/on-request/types.ts";

// A platform of your own.

export * from "./api/channel.ts";
export { parseCommand } from "./api/command-line.ts";
export type { ButtonPress, ChatEvent } from "./api/events.ts";
export { type Entity, type RichText, withLinksSpelt } from "./lib/text/rich-text.ts";
