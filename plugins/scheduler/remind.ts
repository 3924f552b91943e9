import { type Chat, type CommandScope, localTime, MINUTE } from "skald-bot/plugin";
import { nextDue } from "./repeat.ts";
import { createTask, reasonOf, shownTime, TaskRefused, withdrawReminder } from "./tasks.ts";
import { words } from "./texts.ts";
import { compileRules, readWhen, type When } from "./when/index.ts";

/** Names the weekday, and a repeat's second time, so that a misreading shows at a glance. */
function confirmation(when: When, { locale, timezone }: Chat): string {
  const weekday = new Date(when.at).toLocaleDateString(locale, { weekday: "long", timeZone: timezone });
  const first = shownTime(when.at, timezone);
  const second = nextDue(when, timezone, when.at);
  if (second === undefined) return words[locale].set(weekday, first);
  const { date, time } = localTime(second, timezone);
  return words[locale].setRepeating(weekday, first, `${date} ${time}`);
}

async function setReminder(scope: CommandScope): Promise<string> {
  const { chat, args, message } = scope;
  const say = words[chat.locale];
  // After downtime or an edit, "30m" still counts from when it was said.
  const askedAt = Date.now() - message.date > MINUTE ? message.date : Date.now();
  await compileRules();
  const when = readWhen(args, askedAt, chat.timezone);
  if ("doubt" in when) throw new TaskRefused(say.doubts[when.doubt]);
  const { rest, ...timing } = when;
  const text = rest || message.replyTo?.text;
  if (!text) throw new TaskRefused(say.ofWhat);
  await createTask(scope, { kind: "reminder", text, ...timing, askedAt, messageId: message.id });
  return confirmation(when, chat);
}

/** A message stands for one reminder at most: the one that its present words ask for. */
export async function remind(scope: CommandScope): Promise<string> {
  try {
    return await setReminder(scope);
  } catch (error) {
    const reason = reasonOf(error);
    const withdrew = await withdrawReminder(scope, scope.message.id);
    return withdrew ? `${reason}\n\n${words[scope.chat.locale].withdrawn}` : reason;
  }
}
