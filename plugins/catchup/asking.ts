// /catchup and summarize_history. Both keep to the topic in which they are used.
import {
  asData,
  asMarkdownText,
  type Command,
  type CommandScope,
  DAY,
  defineTool,
  HOUR,
  type Host,
  localTime,
  MINUTE,
  type Reply,
  SECOND,
  type Tool,
  z,
} from "skald-bot/plugin";
import { moment, report } from "./report.ts";
import { summarise } from "./summarise.ts";
import { survey } from "./survey.ts";
import type { Span } from "./talk.ts";
import { label, texts } from "./texts.ts";
import { readSpan } from "./when.ts";

const SAY_AT_WORK_AFTER = 4 * SECOND;
const COMMAND_TIME = HOUR;
/** A turn holds one of the bot's slots meanwhile. */
const TOOL_TIME = 15 * MINUTE;
/** For what follows the last call: a pass over what is stored. */
const TOOL_GRACE = 5 * MINUTE;

async function sinceLastSpoke({ chat, speaker }: CommandScope): Promise<Span> {
  const lastDay = { from: Date.now() - DAY };
  // Alone with the bot, nothing happens after one's own last words.
  if (chat.oneToOne) return lastDay;
  const [member] = await chat.members.list({ ids: [speaker.id], limit: 1 });
  if (!member) return lastDay;
  const own = { threadId: chat.threadId, senderId: speaker.id, imported: false };
  const [last] = await chat.history.list({ ...own, newest: true, limit: 1 });
  return last ? { from: last.date, afterId: last.id } : { from: Math.min(member.seenAt, lastDay.from) };
}

/** Or the words for why there is none. */
async function spanOf(scope: CommandScope): Promise<Span | string> {
  const { chat, args, message } = scope;
  const say = texts[chat.locale];
  if (args.trim()) return readSpan(args, Date.now(), chat.timezone) ?? say.whichSpan;
  if (!message.replyTo) return sinceLastSpoke(scope);
  const { id, date } = message.replyTo;
  const first = id === undefined ? undefined : await chat.history.byMessageId(id);
  if (first) return { from: first.date, afterId: first.id - 1 };
  // The history has no entry for a digest, a command or an album's later items.
  return date ? { from: date } : say.notKept;
}

function nothingIn({ from, to }: Span, { locale, timezone }: CommandScope["chat"]): string {
  const say = texts[locale];
  return to ? say.nothingOn(localTime(from, timezone).date) : say.nothingSince(moment(from, timezone));
}

async function catchUp(host: Host, scope: CommandScope): Promise<Reply> {
  const { chat, speaker, message } = scope;
  const say = texts[chat.locale];
  const span = await spanOf(scope);
  if (typeof span === "string") return span;
  const found = await survey(scope, span, { threadId: chat.threadId, asker: speaker });
  if (!found.hasTalk) return `${nothingIn(span, chat)} ${say.tryLonger}`;
  const notice = setTimeout(() => {
    const failed = (err: unknown): void => host.log.warn({ chat: chat.id, err }, "could not announce a catch-up");
    chat.send(say.atWork(found.messages), { replyTo: message.id }).catch(failed);
  }, SAY_AT_WORK_AFTER);
  const outcome = await summarise(host, scope, { span, survey: found, within: COMMAND_TIME }).finally(() =>
    clearTimeout(notice),
  );
  return { text: await report(chat, { title: say.catchup, survey: found, outcome }, asMarkdownText), markdown: true };
}

export function catchupCommand(host: Host): Command {
  return {
    name: "catchup",
    description: label((say) => say.catchupCommand),
    long: true,
    run: (scope) => catchUp(host, scope),
  };
}

/** Brackets could make a link or a mention of what the model copies into its answer. */
const forTheModel = (text: string): string => asData(text).replaceAll("[", "(").replaceAll("]", ")");

export function summaryTool(host: Host): Tool {
  return defineTool({
    name: "summarize_history",
    description: "Covers talk you cannot see. Keep its links",
    parameters: z.object({ hours: z.number().positive() }),
    timeoutSeconds: (TOOL_TIME + TOOL_GRACE) / SECOND,
    async run({ hours }, turn) {
      const { chat, speaker, entryId } = turn;
      const span = { from: Math.max(0, Date.now() - hours * HOUR), exceptId: entryId };
      const found = await survey(turn, span, { threadId: chat.threadId, asker: speaker });
      if (!found.hasTalk) return nothingIn(span, chat);
      const outcome = await summarise(host, turn, { span, survey: found, within: TOOL_TIME });
      return report(chat, { title: texts[chat.locale].catchup, survey: found, outcome }, forTheModel);
    },
  });
}
