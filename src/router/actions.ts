// Commands and buttons. Every use of either passes `objection` first, which is the one place where rights are checked.
import type { ButtonPress, Message, Sender } from "../channels/events.ts";
import type { Access } from "../host/contract.ts";
import type { Place } from "../host/place.ts";
import { parseButtonData } from "../outbox/replies.ts";
import { clip } from "../text/clip.ts";
import { MINUTE, SECOND, withDeadline } from "../util/time.ts";
import { refuseStranger } from "./admission.ts";
import type { Job } from "./job.ts";
import { texts } from "./texts.ts";

const COMMAND_DEADLINE = 10 * MINUTE;
const BUTTON_DEADLINE = 2 * MINUTE;
const TOAST_CHARS = 200;

/** Why the sender may not do something that needs `access` in the place, if they may not. */
export async function objection(place: Place, sender: Sender, access: Access = "anyone"): Promise<string | undefined> {
  const speaker = place.speaker(sender);
  if (access === "operator" && !speaker.isOperator) return texts[place.locale].operatorsOnly;
  if (access === "admin" && !(await speaker.isAdmin())) return texts[place.locale].adminsOnly;
  return undefined;
}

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
  const reply =
    (await objection(place, message.sender, item.access)) ??
    (await withDeadline(COMMAND_DEADLINE, job.signal, (signal) =>
      item.run({ ...place.scope(owner, message.sender, signal), args, message }),
    ));
  if (reply) await job.finish((store) => place.send(reply, { replyTo: message.id, store }));
}

export async function pressButton(job: Job, { id, sender, data, messageId }: ButtonPress): Promise<void> {
  const { place } = job;
  const { registry, channel, log } = place.runtime;
  const { action, argument } = parseButtonData(data);
  const button = registry.buttons.get(action);
  const usable = button && (place.allowed || button.item.anywhere);
  const refusal = usable ? await objection(place, sender, button.item.access) : texts[place.locale].staleButton;
  const { show, toast } =
    refusal || !button
      ? { show: undefined, toast: refusal }
      : ((await withDeadline(BUTTON_DEADLINE, job.signal, (signal) =>
          button.item.press(argument, place.scope(button.owner, sender, signal)),
        )) ?? {});
  await job.finish(async (store) => show && place.send(show, { replaces: messageId, store }));
  // The button's spinner should last until its effect shows, unless that is held up.
  await withDeadline(2 * SECOND, undefined, () => place.runtime.outbox.sent(place.chatId)).catch(() => {});
  // A press that waited out a restart is too old to answer, which does no harm.
  await channel
    .answerPress(id, toast && clip(place.redact(toast), TOAST_CHARS))
    .catch((err: unknown) => log.debug({ err }, "a press went unanswered"));
}
