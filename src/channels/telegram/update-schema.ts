// The parts of a Bot API update that Skald reads.
import * as z from "zod";
import { storable } from "../../lib/text/clip.ts";

const text = z.string().transform(storable);
const optionalText = text.optional();
const id = z.int();

const user = z.object({ id, is_bot: z.boolean(), first_name: text, last_name: optionalText });
const chat = z.object({ id, type: z.string(), title: optionalText, first_name: optionalText });
const file = z.object({
  file_id: z.string(),
  file_name: optionalText,
  mime_type: optionalText,
  file_size: z.number().optional(),
  duration: z.number().optional(),
});
const entities = z
  .array(z.object({ type: z.string(), offset: id, length: id, url: optionalText, user: z.object({ id }).optional() }))
  .optional();
const origin = z.object({
  sender_user: user.optional(),
  sender_user_name: optionalText,
  sender_chat: chat.optional(),
  chat: chat.optional(),
});

const media = z.object({
  photo: z.array(file.extend({ width: z.number(), height: z.number() })).optional(),
  document: file.optional(),
  voice: file.optional(),
  audio: file.optional(),
  video: file.optional(),
  video_note: file.optional(),
  sticker: z.object({ emoji: optionalText }).optional(),
  dice: z.object({ emoji: text, value: z.number() }).optional(),
  poll: z.object({ question: text, options: z.array(z.object({ text })) }).optional(),
  location: z.object({ latitude: z.number(), longitude: z.number() }).optional(),
  venue: z.object({ title: text, address: text }).optional(),
  contact: z.object({ first_name: text, last_name: optionalText }).optional(),
});

const content = media.extend({
  message_id: id,
  from: user.optional(),
  sender_chat: chat.optional(),
  // Entities count from the text as it was sent, so it is made storable only after they are applied.
  text: z.string().optional(),
  caption: z.string().optional(),
  entities,
  caption_entities: entities,
  rich_message: z.unknown().optional(),
  forum_topic_created: z.unknown().optional(),
});

const place = z.object({ chat, message_thread_id: id.optional(), is_topic_message: z.boolean().optional() });

const message = content.extend(place.shape).extend({
  date: z.number(),
  reply_to_message: content.optional(),
  external_reply: media.extend({ origin }).optional(),
  quote: z.object({ text }).optional(),
  forward_origin: origin.optional(),
  media_group_id: z.string().optional(),
  new_chat_members: z.array(user).optional(),
  migrate_to_chat_id: id.optional(),
  migrate_from_chat_id: id.optional(),
});

const membership = z.object({ status: z.string(), is_member: z.boolean().optional() });

export const updateSchema = z.object({
  update_id: id,
  message: message.optional(),
  edited_message: message.optional(),
  guest_message: message.extend({ guest_query_id: z.string() }).optional(),
  callback_query: z
    .object({ id: z.string(), from: user, data: optionalText, message: place.extend({ message_id: id }).optional() })
    .optional(),
  my_chat_member: z.object({ chat, from: user, old_chat_member: membership, new_chat_member: membership }).optional(),
  stopped_message_generation: place.optional(),
});

export type WireUser = z.output<typeof user>;
export type WireChat = z.output<typeof chat>;
export type WireOrigin = z.output<typeof origin>;
export type WireMedia = z.output<typeof media>;
export type WireContent = z.output<typeof content>;
export type WirePlace = z.output<typeof place>;
export type WireMessage = z.output<typeof message>;
export type WireMembership = z.output<typeof membership>;
export type WireUpdate = z.output<typeof updateSchema>;

/** The list is sticky at Telegram, so every poll names it. */
export const ALLOWED_UPDATES = Object.keys(updateSchema.shape).filter((name) => name !== "update_id") as Exclude<
  keyof WireUpdate,
  "update_id"
>[];
