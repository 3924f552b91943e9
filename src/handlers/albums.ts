import type { Message } from "../api/events.ts";
import type { Job } from "../inbox/job.ts";
import { pause, SECOND } from "../lib/time.ts";

/** An album comes as one update for each item, with nothing to mark the last. */
const SETTLE = SECOND;
const MAX_ITEMS = 10;
const LOOK_AHEAD = 200;

/** Waits for the rest of an album and folds it into the job, so that it is answered once and as a whole. */
export async function collectAlbum(job: Job, first: Message): Promise<Message> {
  let items: { rowId: number; message: Message; at: number }[] = [];
  for (let known = -1; items.length > known && items.length < MAX_ITEMS; ) {
    known = items.length;
    // No longer than that, even if the clock has been set back.
    await pause(Math.min(SETTLE, (items.at(-1)?.at ?? job.receivedAt) + SETTLE - Date.now()));
    items = (await job.following(LOOK_AHEAD)).flatMap(({ id, event, receivedAt }) => {
      const belongs = event.type === "message" && !event.edited && event.message.albumId === first.albumId;
      return belongs ? [{ rowId: id, message: event.message, at: receivedAt }] : [];
    });
  }
  const all = [first, ...items.map(({ message }) => message)];
  const message: Message = {
    ...(all.find(({ text }) => text) ?? first),
    text: all.flatMap(({ text }) => text || []).join("\n"),
    attachments: all.flatMap(({ attachments }) => attachments),
    mentionsMe: all.some(({ mentionsMe }) => mentionsMe),
    replyTo: all.find(({ replyTo }) => replyTo)?.replyTo,
    albumId: undefined,
  };
  await job.write(async (store) => {
    await job.saveMessage(message, store);
    for (const { rowId } of items) await store.inbox.finish(rowId);
  });
  return message;
}
