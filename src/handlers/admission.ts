// Which groups get in: the bot being added, a stranger calling it, /whitelist, and the Allow and Deny buttons.

import type { Sender } from "../api/events.ts";
import { tellOperators } from "../chats/operators.ts";
import type { Place } from "../chats/place.ts";
import { admissionTexts, chatLabel, texts } from "../chats/texts.ts";
import type { Job } from "../inbox/job.ts";
import { clip, oneLine } from "../lib/text/clip.ts";
import { HOUR } from "../lib/time.ts";

async function askOperators({ runtime, record }: Place, by: Sender): Promise<void> {
  const say = admissionTexts[runtime.config.LOCALE];
  const button = (label: string, verb: string) => ({
    label,
    action: "whitelist",
    argument: `${verb} ${record.address}`,
  });
  await tellOperators(runtime, {
    text: say.request(chatLabel(record), `${clip(oneLine(by.name), 60)} (${by.id})`),
    buttons: [[button(say.allow, "add"), button(say.deny, "remove")]],
  });
  await runtime.store.chats.setAccess(record.id, record.access ?? "asked");
}

export async function onAdded({ place }: Job, by: Sender): Promise<void> {
  const { store } = place.runtime;
  if (place.record.kind !== "group" || place.sponsored) return;
  if (place.speaker(by).isOperator) await store.chats.setAccess(place.chatId, "allowed");
  else if (!place.allowed && (await store.limits.once(`request:${place.chatId}`, HOUR))) await askOperators(place, by);
}

/** Tells a chat that may not use the bot so, at most once an hour. The operators hear of a group once. */
export async function refuseStranger(job: Job, by: Sender): Promise<void> {
  const { place } = job;
  const { kind, access, address } = place.record;
  if (kind === "group" && access === null) await askOperators(place, by);
  if (access === "denied" || !(await place.runtime.store.limits.once(`refused:${place.chatId}`, HOUR))) return;
  await job.reply(texts[place.locale][kind === "group" ? "groupNotAllowed" : "privateNotAllowed"](address));
}
