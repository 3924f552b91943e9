// What a message holds: its words, its files, and what is neither.

import type { Attachment } from "../../api/events.ts";
import { storable } from "../../lib/text/clip.ts";
import { blocksOf, nodesIn } from "./rich-message.ts";
import type { WireContent, WireFile, WireMedia } from "./update-schema.ts";
import { mediaSchema } from "./update-schema.ts";

/** Models scale larger pictures down anyway, and charge for the pixels. */
const PHOTO_SIDE = 1600;
const ODD_PICTURE = /^image\/(?!(png|jpeg|gif|webp)$)/;

function filesOf(media: WireMedia, label: string): Attachment[] {
  const sizes = media.photo ?? media.live_photo?.photo;
  const photo = sizes?.findLast((size) => Math.max(size.width, size.height) <= PHOTO_SIDE) ?? sizes?.[0];
  const { sticker, document } = media;
  const video = media.video ?? media.video_note ?? media.animation;
  const stickerPicture = sticker?.is_animated || sticker?.is_video ? sticker.thumbnail : sticker;
  const isOddPicture =
    document && (ODD_PICTURE.test(document.mime_type ?? "") || /\.hei[cf]$/i.test(document.file_name ?? ""));
  const candidates: [Attachment["kind"], WireFile | undefined, string][] = [
    ["photo", photo, `photo-${label}.jpg`],
    // An animation comes as a document too.
    ["document", media.animation ? undefined : document, `document-${label}.bin`],
    ["voice", media.voice ?? media.voice_note, `voice-${label}.ogg`],
    ["audio", media.audio, `audio-${label}.mp3`],
    ["video", video, `video-${label}.mp4`],
    ["photo", stickerPicture, `sticker-${label}.webp`],
    // All that a model can see of a film, or of a picture in a format such as HEIC.
    ["photo", isOddPicture ? document.thumbnail : video?.thumbnail, `thumbnail-${label}.jpg`],
  ];
  return candidates.flatMap(([kind, file, name]) => {
    if (!file) return [];
    const { file_id: fileId, mime_type: mimeType, file_size: size, duration: seconds } = file;
    return {
      kind,
      fileId,
      name: file.file_name ?? name,
      mimeType,
      size,
      seconds,
      ...(file === stickerPicture && { isSticker: true, stickerPack: sticker?.set_name }),
    };
  });
}

/** `label` makes the names of files that have none. */
export function attachmentsIn(
  content: WireMedia & Pick<WireContent, "rich_message">,
  label: number | string,
): Attachment[] {
  const own = filesOf(content, String(label));
  if (!content.rich_message && !content.paid_media) return own;
  const inner = [...nodesIn([content.rich_message, content.paid_media])].filter(
    (node) => typeof node.type === "string",
  );
  const files = inner
    .flatMap((node) => mediaSchema.safeParse(node).data ?? [])
    .filter((media) => filesOf(media, "").length);
  return [...own, ...files.flatMap((media, index) => filesOf(media, `${label}-${index + 1}`))];
}

function pollText({
  question,
  description,
  options,
  total_voter_count: total,
  is_closed,
  ...quiz
}: NonNullable<WireMedia["poll"]>): string {
  // With no voter at all, the counts may just be unknown.
  const choices = options.map(
    ({ text, voter_count }, index) =>
      `${text}${total ? `: ${voter_count ?? 0} votes` : ""}${quiz.correct_option_ids?.includes(index) ? " ✓" : ""}`,
  );
  return [`[poll${is_closed ? ", closed" : ""}] ${question} (${choices.join(" / ")})`, description, quiz.explanation]
    .filter(Boolean)
    .join("\n");
}

function checklistText({ title, tasks }: NonNullable<WireMedia["checklist"]>): string {
  return [
    `[checklist] ${title}`,
    ...tasks.map(({ text, completion_date }) => `[${completion_date ? "x" : " "}] ${text}`),
  ].join("\n");
}

/** What is neither text nor a file, in words. A contact's number is left out. */
export function summaryOf(media: WireMedia): string {
  const { sticker, dice, poll, checklist, location, venue, contact, game, invoice, story, paid_media } = media;
  const giveaway = media.giveaway ?? media.giveaway_winners;
  if (sticker) return `[sticker ${sticker.emoji ?? ""}]`;
  if (dice) return `[dice ${dice.emoji} ${dice.value}]`;
  if (poll) return pollText(poll);
  if (checklist) return checklistText(checklist);
  const spot = location ?? venue?.location;
  if (spot) return `[location ${spot.latitude}, ${spot.longitude}]${venue ? ` ${venue.title}, ${venue.address}` : ""}`;
  if (contact) return `[contact] ${[contact.first_name, contact.last_name].join(" ").trim()}`;
  if (game) return `[game] ${game.title}: ${game.description}`;
  if (invoice)
    return `[invoice] ${invoice.title}: ${invoice.description} (${invoice.total_amount} in the smallest unit of ${invoice.currency})`;
  if (giveaway)
    return `[giveaway for ${giveaway.winner_count}${media.giveaway ? "" : ", drawn"}] ${giveaway.prize_description ?? ""}`.trim();
  if (story) return `[story by ${story.chat.title ?? story.chat.first_name ?? "someone"}, which bots cannot see]`;
  return paid_media ? `[paid media, ${paid_media.star_count} stars]` : "";
}

/** Ticks and new tasks come as service messages, which quote the list as it now is. */
function checklistNews({ checklist_tasks_done: done, checklist_tasks_added: added }: WireContent): string {
  const list = (done ?? added)?.checklist_message?.checklist;
  return list ? `[changed a checklist]\n${checklistText(list)}` : "";
}

/** The text or caption, with the address of each hidden link spelt out after its words. */
export function textOf(content: WireContent): string {
  const links = (content.entities ?? content.caption_entities ?? []).filter((entity) => entity.url);
  const written = links.reduceRight(
    (text, { offset, length, url }) => `${text.slice(0, offset + length)} (${url})${text.slice(offset + length)}`,
    content.text ?? content.caption ?? blocksOf(content.rich_message?.blocks),
  );
  const summary = summaryOf(content) || checklistNews(content);
  return storable(summary && written ? `${summary}\n${written}` : summary || written);
}
