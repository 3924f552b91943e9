// A summary in words, as Markdown.
import { type Chat, clip, localTime, oneLine } from "skald-bot/plugin";
import { KINDS } from "./points.ts";
import type { Outcome } from "./summarise.ts";
import type { Survey } from "./survey.ts";
import { nameOf } from "./talk.ts";
import { texts } from "./texts.ts";

const EXCERPT_CHARS = 100;

/** A moment as the chat's clocks show it, with no more of the date than it needs. */
export function moment(at: number, timezone: string): string {
  const [{ date, time }, { date: today }] = [localTime(at, timezone), localTime(Date.now(), timezone)];
  if (date === today) return time;
  return `${date.slice(0, 4) === today.slice(0, 4) ? date.slice(5) : date} ${time}`;
}

/** Without the `@` that would notify someone. */
function silent(text: string): string {
  return text.replace(/(?<!\w)@+(?=\w)/g, "");
}

/** What the summary lacks, and why. */
function caveats({ locale, timezone }: Chat, { messages }: Survey, { gaps, halt }: Outcome): string[] {
  const say = texts[locale];
  const { unread, declined } = gaps;
  const ranges = declined.map(({ from, to }) => `${moment(from, timezone)} – ${moment(to, timezone)}`);
  const refused = declined.reduce((sum, gap) => sum + gap.messages, 0);
  const reach = unread
    ? say.reached(messages - unread.messages - refused, messages, moment(unread.from, timezone))
    : say.unmerged;
  return [
    ...(halt ? [`${halt.why === "unavailable" ? halt.message : say.halts[halt.why]} ${reach}`] : []),
    ...(ranges.length ? [say.declined(refused, ranges.join(", "))] : []),
  ];
}

/** `plain` makes text of what members and the model wrote. What must not be cut off comes first. */
export async function report(
  chat: Chat,
  { title, survey, outcome }: { title: string; survey: Survey; outcome: Outcome },
  plain: (text: string) => string,
): Promise<string> {
  const { locale, timezone, history } = chat;
  const say = texts[locale];
  const { messages, firstDate, last, concerns } = survey;
  const entries = await history.get([...outcome.points.flatMap(({ id }) => id ?? []), ...concerns.ids]);
  const item = (id: number | undefined, text: string): string => {
    const entry = entries.find((one) => one.id === id);
    return `- ${entry ? `[${moment(entry.date, timezone)}](msg:${id}) ` : ""}${plain(silent(text))}`;
  };
  const section = (heading: string, items: string[]): string[] =>
    items.length ? [[`**${heading}**`, ...items].join("\n")] : [];

  const concerning = entries.filter(({ id }) => concerns.ids.includes(id)).sort((a, b) => a.date - b.date);
  const excerpts = concerning.map(({ id, sender, text, attachments }) =>
    item(id, `${nameOf(sender)}: ${clip(oneLine(text) || (attachments?.[0]?.name ?? ""), EXCERPT_CHARS)}`),
  );
  const missing = caveats(chat, survey, outcome).map(plain);
  return [
    `**${title}** · ${say.extent(messages, moment(firstDate, timezone), moment(last.date, timezone))}`,
    ...missing,
    ...(outcome.points.length || missing.length ? [] : [say.nothingOfNote]),
    ...KINDS.flatMap((kind) =>
      section(
        say.headings[kind],
        outcome.points.filter((point) => point.kind === kind).map(({ id, text }) => item(id, text)),
      ),
    ),
    ...section(
      concerns.count > concerns.ids.length ? say.forYouLatest(excerpts.length, concerns.count) : say.forYou,
      excerpts,
    ),
  ].join("\n\n");
}
