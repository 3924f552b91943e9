import type { Happening, Message } from "../api/events.ts";
import type { Job } from "../inbox/job.ts";
import { decodePayload, encodePayload } from "../inbox/payload.ts";
import { pause, SECOND } from "../lib/time.ts";

/** An album comes as one update for each item, with nothing to mark the last. */
const SETTLE = SECOND;
const MAX_ITEMS = 10;
const LOOK_AHEAD = 200;

/** Waits for the rest of an album and folds it into the job, so that it is answered once and as a whole. */
export async function collectAlbum(job: Job, first: Message): Promise<Message> {
  const { runtime, chatId, threadId } = job.place;
  let items: { rowId: number; message: Message; at: number }[] = [];
  for (let known = -1; items.length > known && items.length < MAX_ITEMS; ) {
    known = items.length;
    await pause((items.at(-1)?.at ?? job.receivedAt) + SETTLE - Date.now());
    const rows = await runtime.store.inbox.waiting({ chatId, threadId, urgent: false }, LOOK_AHEAD);
    items = rows.flatMap((row) => {
      const event = decodePayload<Happening>(job.place, row.payload);
      const belongs =
        row.id !== job.id && event.type === "message" && !event.edited && event.message.albumId === first.albumId;
      return belongs ? [{ rowId: row.id, message: event.message, at: row.created_at }] : [];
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
  await runtime.store.transaction(async ({ inbox }) => {
    await inbox.update(job.id, { payload: encodePayload(job.place, { type: "message", message }) });
    for (const { rowId } of items) await inbox.finish(rowId);
  });
  return message;
}
