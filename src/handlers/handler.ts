import type { Message } from "../api/events.ts";
import { frameMessage } from "../api/frames.ts";
import type { HistoryEntry } from "../api/history.ts";
import { texts } from "../chats/texts.ts";
import { chatFor } from "../host/chat.ts";
import type { Job } from "../inbox/job.ts";
import { ANSWER_REASONS, type AnswerReason } from "../router/route.ts";
import { announce, attachmentsOf, entryOf, routeIn } from "../router/talk.ts";
import { FRESH_TURN, type Turns } from "../turn/turns.ts";
import { pressButton, runCommand, takeAnswer } from "./actions.ts";
import { onAdded, refuseStranger } from "./admission.ts";
import { collectAlbum } from "./albums.ts";
import { askingFor } from "./answers.ts";
import { answerGuest } from "./guests.ts";
import { perceive } from "./perception.ts";
import { slowDown, takeCommandQuota, takeTurnQuota } from "./quota.ts";
import { runTimer } from "./timers.ts";

/** Stores a question and takes it from the sender's quota, once however often its turn resumes. */
function admit(job: Job, message: Message, reason: AnswerReason): Promise<HistoryEntry | undefined> {
  const { place } = job;
  const resumed = job.progress() !== undefined;
  return place.runtime.store.transaction(async (store) => {
    const admitted = resumed || (await takeTurnQuota(place, message.sender, store));
    const entry = await store.history.put(entryOf(place, message, admitted ? reason : "rate_limited"));
    if (!resumed) store.afterCommit(() => announce(place, message, admitted));
    if (admitted && !resumed) await job.saveProgress(FRESH_TURN, store);
    return admitted ? entry : undefined;
  });
}

async function answer(job: Job, turns: Turns, asked: Message, reason: AnswerReason): Promise<void> {
  const { place } = job;
  const admitted = await admit(job, asked, reason);
  if (place.record.gone) return;
  if (admitted) {
    const { message, entry, problems } = await perceive(job, asked, admitted);
    await turns.run(job, {
      kind: "asked",
      reason,
      sender: message.sender,
      text: entry.text,
      framed: frameMessage(entry, place.timezone),
      attachments: attachmentsOf(message),
      remarks: problems,
      messageId: message.id,
      entry,
    });
  } else await slowDown(job, asked.sender);
}

/** An edit corrects the history. It earns an answer only if the message had none and now calls the bot. */
async function onEdit(job: Job, turns: Turns, message: Message): Promise<void> {
  const { place } = job;
  const {
    registry,
    store: { history },
  } = place.runtime;
  const stored = await history.byMessageId(place.chatId, message.id);
  if (!stored || !place.allowed) return;
  // An album was stored as one message, and the edit shows only one of its items.
  const edited = message.albumId ? { ...message, attachments: stored.attachments ?? [] } : message;
  const verdict = routeIn(place, edited);
  if (verdict.action === "drop") return;
  const answeredBefore = ANSWER_REASONS.some((reason) => reason === stored.reason) && job.progress() === undefined;
  const entry = await history.put(entryOf(place, edited, stored.reason ?? "unaddressed"));
  for (const { owner, item: hook } of registry.parts("onEdit")) await hook(entry, chatFor(place, owner));
  if (verdict.action === "answer" && !answeredBefore) await answer(job, turns, edited, verdict.reason);
}

async function onMessage(job: Job, turns: Turns, message: Message): Promise<void> {
  const { place } = job;
  const asking = job.progress() === undefined ? await askingFor(job, message) : undefined;
  if (asking) return takeAnswer(job, message, asking);
  if (job.finished) return;
  const verdict = routeIn(place, message);
  switch (verdict.action) {
    case "answer":
      return answer(job, turns, message, verdict.reason);
    case "command":
      return runCommand(job, message, verdict);
    case "store":
      await job.finish(({ history }) => history.add([entryOf(place, message, verdict.reason)]));
      return announce(place, message, false);
    case "refuse":
      if (verdict.reason === "not_allowed") return refuseStranger(job, message.sender);
      if (!(await takeCommandQuota(place, message.sender))) return slowDown(job, message.sender);
      return job.reply(texts[place.locale].unknownCommand);
    case "drop":
      return;
  }
}

/** Handles one event from the inbox. */
export async function handle(job: Job, turns: Turns): Promise<void> {
  const { event, place } = job;
  switch (event.type) {
    case "message":
      if (event.edited) return onEdit(job, turns, event.message);
      return onMessage(job, turns, event.message.albumId ? await collectAlbum(job, event.message) : event.message);
    case "button":
      return pressButton(job, event.press);
    case "stop":
      return void (await turns.stop(place, event.sender.id));
    case "added":
      return onAdded(job, event.by);
    case "guest":
      return answerGuest(job, turns, event);
    case "timer":
      return runTimer(job, turns);
  }
}
