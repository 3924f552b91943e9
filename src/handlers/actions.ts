// Commands and buttons. Every use of either passes `objection` first, which is the one place where rights are checked.

import type { ButtonAction, Screen } from "../api/contract.ts";
import type { ButtonPress, Message, Sender } from "../api/events.ts";
import type { Scope } from "../api/scope.ts";
import { type Asking, ask } from "../chats/asking.ts";
import { objection } from "../chats/rights.ts";
import { texts } from "../chats/texts.ts";
import { scopeFor } from "../host/chat.ts";
import type { Job } from "../inbox/job.ts";
import { clip } from "../lib/text/clip.ts";
import { MINUTE, SECOND, withDeadline } from "../lib/time.ts";
import { parseButtonData } from "../outbox/replies.ts";
import { refuseStranger } from "./admission.ts";
import { deleteMessage } from "./answers.ts";
import { slowDown, takeCommandQuota } from "./quota.ts";

const COMMAND_DEADLINE = 10 * MINUTE;
const BUTTON_DEADLINE = 2 * MINUTE;
const TOAST_CHARS = 200;

export async function runCommand(
  job: Job,
  message: Message,
  { name, args }: { name: string; args: string },
): Promise<void> {
  const { place } = job;
  const command = place.runtime.registry.commands.get(name);
  if (!command) return;
  const { owner, item } = command;
  if (!place.allowed && !item.anywhere) return refuseStranger(job, message.sender);
  if (!(await takeCommandQuota(place, message.sender)) && name !== "stop") return slowDown(job, message.sender);
  const reply =
    (await objection(place, message.sender, item.access)) ??
    (await withDeadline(COMMAND_DEADLINE, job.signal, (signal) =>
      item.run({ ...scopeFor(place, owner, message.sender, signal), args: place.redact(args), message }),
    ));
  if (reply) await job.finish((store) => place.send(reply, { replyTo: message.id, store }));
}

/** Runs a button's action if the sender may, and gives the reason as a toast if not. */
async function act(
  job: Job,
  name: string,
  sender: Sender,
  call: (action: ButtonAction, scope: Scope) => ReturnType<ButtonAction["press"]>,
): Promise<Screen & { refused?: boolean }> {
  const { place } = job;
  const button = place.runtime.registry.buttons.get(name);
  if (!button || !(place.allowed || button.item.anywhere))
    return { toast: texts[place.locale].staleButton, refused: true };
  const toast = await objection(place, sender, button.item.access);
  if (toast) return { toast, refused: true };
  const run = (signal: AbortSignal) => call(button.item, scopeFor(place, button.owner, sender, signal));
  return (await withDeadline(BUTTON_DEADLINE, job.signal, run)) ?? {};
}

/** Hands typed text to the action that asked for it. In a group the screen changes in place; in private it follows. */
export async function takeAnswer(job: Job, message: Message, asking: Asking): Promise<void> {
  const { place } = job;
  // First, since the answer may take long, or be stopped.
  if (asking.secret) await deleteMessage(place, message, place.runtime.store);
  const text = (asking.secret ? message.text : place.redact(message.text)).trim();
  const screen = await act(job, asking.action, message.sender, (action, scope) =>
    action.answer?.(text, asking.argument ?? "", scope),
  );
  const replaces = place.record.kind === "private" ? undefined : asking.messageId;
  await job.finish(async (store) => {
    if (!screen.refused) await ask(place, store, screen.ask, asking.messageId);
    if (screen.toast) await place.send(screen.toast, { replyTo: message.id, store });
    if (screen.show) await place.send(screen.show, { replaces, store });
  });
}

export async function pressButton(job: Job, { id, sender, data, messageId }: ButtonPress): Promise<void> {
  const { place } = job;
  const { channel, log } = place.runtime;
  const { action, argument } = parseButtonData(data);
  const {
    show,
    toast,
    ask: question,
  } = await act(job, action, sender, (button, scope) => button.press(argument, scope));
  await job.finish(async (store) => {
    if (show || question) await ask(place, store, question, messageId);
    if (show) await place.send(show, { replaces: messageId, store });
  });
  // The button's spinner should last until its effect shows, unless that is held up.
  await withDeadline(2 * SECOND, undefined, () => place.runtime.outbox.sent(place.chatId)).catch(() => {});
  // A press that waited out a restart is too old to answer, which does no harm.
  await channel
    .answerPress(id, toast && clip(place.redact(toast), TOAST_CHARS))
    .catch((err: unknown) => log.debug({ err }, "a press went unanswered"));
}
