// The admin's part: the only code that deletes, mutes or bans.
import {
  asMarkdownCode,
  type Button,
  type ButtonAction,
  describeError,
  inEachLocale,
  type Locale,
  postedEntry,
  type Scope,
  type Screen,
} from "skald-bot/plugin";
import { type Case, closeCase, findCase } from "./cases.ts";
import { stopWatching } from "./newcomers.ts";
import { type Measure, obstacleTo, rightFor, type Standing, standingOf } from "./standing.ts";
import { inLog, inMarkdown, inWords, obstacles, words } from "./texts.ts";

export const DECIDE = "moderation.decide";
const DELETION: Measure = { action: "delete" };

type Choice = keyof (typeof words)[Locale]["buttons"];
type Entry = Awaited<ReturnType<typeof postedEntry>>;

export function buttonsFor(token: string, choices: Choice[], locale: Locale): Button[][] {
  const labels = words[locale].buttons;
  return [choices.map((choice) => ({ label: labels[choice], action: DECIDE, argument: `${choice} ${token}` }))];
}

/** Undefined for a choice that the case did not offer. */
function meaningOf(choice: string, { proposed }: Case): Measure | "cancel" | "fine" | undefined {
  if (proposed) return choice === "confirm" ? proposed : choice === "cancel" ? choice : undefined;
  return choice === "delete" || choice === "ban" ? { action: choice } : choice === "fine" ? choice : undefined;
}

function outcome({ chat, speaker }: Scope, lines: string[]): Screen {
  return { show: { text: [...lines, words[chat.locale].by(inMarkdown(speaker))].join("\n"), markdown: true } };
}

async function carryOut(
  { chat, audit }: Scope,
  measure: Measure,
  standing: Standing,
  { messageId }: Entry,
): Promise<{ line: string; refused?: true }> {
  const { action: type, minutes } = measure;
  const [say, what] = [words[chat.locale], inWords(measure, standing, chat.locale)];
  const acting = chat.act(type === "delete" ? { type, messageId } : { type, member: standing.target, minutes });
  const result = await acting.catch(describeError);
  if (typeof result === "string") return { line: say.failed(what, asMarkdownCode(result)), refused: true };
  await audit(inEachLocale((locale) => inWords(measure, standing, locale, inLog)));
  return { line: result ? say.done(what) : say.queued(what) };
}

/** An objection is a toast, and leaves the case open for when it is mended. */
async function enforce(scope: Scope, open: Case, measure: Measure, entry: Entry): Promise<Screen> {
  const { chat, speaker } = scope;
  const say = words[chat.locale];
  const [presser, standing] = await Promise.all([chat.members.rightsOf(speaker.id), standingOf(chat, entry.sender)]);
  const objectionTo = (wanted: Measure): string | undefined => {
    const right = rightFor(wanted.action);
    if (presser && !presser.rights.includes(right)) return say.needs(right);
    const obstacle = presser ? obstacleTo(wanted, standing, chat) : "unknown";
    return obstacle && obstacles[obstacle][chat.locale];
  };
  const toast = objectionTo(measure);
  if (toast) return { toast };
  if (!(await closeCase(chat, open.token))) return { toast: say.stale };
  await stopWatching(chat, entry.sender.id);

  const { line, refused } = await carryOut(scope, measure, standing, entry);
  const takesSpam = !open.proposed && measure.action === "ban" && !refused && !objectionTo(DELETION);
  const deletion = takesSpam && (await carryOut(scope, DELETION, standing, entry));
  // The ban may have taken the message already.
  return outcome(scope, deletion && !deletion.refused ? [line, deletion.line] : [line]);
}

async function clear(scope: Scope, open: Case, { sender }: Entry): Promise<Screen> {
  const { chat, speaker, audit } = scope;
  const say = words[chat.locale];
  const presser = await chat.members.rightsOf(speaker.id);
  if (!presser) return { toast: obstacles.unknown[chat.locale] };
  if (!presser.rights.some((right) => right !== "pin")) return { toast: say.needs("delete") };
  if (!(await closeCase(chat, open.token))) return { toast: say.stale };
  await stopWatching(chat, sender.id);
  await audit(inEachLocale((locale) => words[locale].cleared(inLog(sender))));
  return outcome(scope, [say.cleared(inMarkdown(sender))]);
}

export const decide: ButtonAction = {
  access: "admin",
  async press(argument, scope) {
    const { chat } = scope;
    const say = words[chat.locale];
    const [choice = "", token = ""] = argument.split(" ");
    const open = await findCase(chat, token);
    const meaning = open && meaningOf(choice, open);
    // Not a new screen, which would take the place of an earlier press's outcome.
    const stale = { toast: say.stale };
    if (!open || !meaning) return stale;
    if (meaning === "cancel") return (await closeCase(chat, token)) ? outcome(scope, [say.cancelled]) : stale;
    const entry = await postedEntry(chat, open.entryId).catch(() => undefined);
    if (!entry) return stale;
    return meaning === "fine" ? clear(scope, open, entry) : enforce(scope, open, meaning, entry);
  },
};
