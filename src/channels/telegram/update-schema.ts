// The parts of a Bot API update that Skald reads.

import * as z from "zod";
import { sparse } from "../../lib/sparse.ts";
import { storable } from "../../lib/text/clip.ts";

const text = z.string().transform(storable);
const optionalText = text.optional();
const id = z.int();

const user = z.object({ id, is_bot: z.boolean(), first_name: text, last_name: optionalText, username: optionalText });
const chat = z.object({
  id,
  type: z.string(),
  title: optionalText,
  first_name: optionalText,
  is_direct_messages: z.boolean().optional(),
});
const plainFile = z.object({
  file_id: z.string(),
  file_name: optionalText,
  mime_type: optionalText,
  file_size: z.number().optional(),
  duration: z.number().optional(),
});
const file = plainFile.extend({ thumbnail: plainFile.optional() });
const photo = z.array(plainFile.extend({ width: z.number(), height: z.number() })).optional();
const location = z.object({ latitude: z.number(), longitude: z.number() }).optional();
const titled = z.object({ title: text, description: text });
const giveaway = z.object({ winner_count: z.number(), prize_description: optionalText }).optional();
const checklist = z
  .object({ title: text, tasks: z.array(z.object({ text, completion_date: z.number().optional() })) })
  .optional();
const checklistNews = z.object({ checklist_message: z.object({ checklist }).optional() }).optional();
const entities = z
  .array(
    z.object({
      type: z.string(),
      offset: id,
      length: id,
      url: optionalText,
      user: z.object({ id, is_bot: z.boolean().optional() }).optional(),
    }),
  )
  .optional();
const origin = z.object({
  sender_user: user.optional(),
  sender_user_name: optionalText,
  sender_chat: chat.optional(),
  chat: chat.optional(),
});

export const mediaSchema = z.object({
  photo,
  live_photo: z.object({ photo }).optional(),
  animation: file.optional(),
  voice_note: file.optional(),
  document: file.optional(),
  voice: file.optional(),
  audio: file.optional(),
  video: file.optional(),
  video_note: file.optional(),
  sticker: file
    .extend({
      emoji: optionalText,
      set_name: optionalText,
      is_animated: z.boolean().optional(),
      is_video: z.boolean().optional(),
    })
    .optional(),
  dice: z.object({ emoji: text, value: z.number() }).optional(),
  poll: z
    .object({
      question: text,
      description: optionalText,
      explanation: optionalText,
      options: z.array(z.object({ text, voter_count: z.number().optional() })),
      total_voter_count: z.number().optional(),
      is_closed: z.boolean().optional(),
      correct_option_ids: z.array(z.number()).optional(),
    })
    .optional(),
  checklist,
  game: titled.optional(),
  invoice: titled.extend({ currency: text, total_amount: z.number() }).optional(),
  story: z.object({ chat }).optional(),
  giveaway,
  giveaway_winners: giveaway,
  paid_media: z.object({ star_count: z.number(), paid_media: z.unknown() }).optional(),
  location,
  venue: z.object({ title: text, address: text, location }).optional(),
  contact: z.object({ first_name: text, last_name: optionalText }).optional(),
});

const content = mediaSchema.extend({
  message_id: id,
  date: z.number().optional(),
  from: user.optional(),
  sender_chat: chat.optional(),
  // Entities count from the text as it was sent, so it is made storable only after they are applied.
  text: z.string().optional(),
  caption: z.string().optional(),
  entities,
  caption_entities: entities,
  rich_message: z.object({ blocks: z.unknown() }).optional(),
  checklist_tasks_done: checklistNews,
  checklist_tasks_added: checklistNews,
  media_group_id: z.string().optional(),
  forum_topic_created: z.unknown().optional(),
});

const place = z.object({ chat, message_thread_id: id.optional(), is_topic_message: z.boolean().optional() });

const message = content.extend(place.shape).extend({
  date: z.number(),
  reply_to_message: content.optional(),
  external_reply: mediaSchema.extend({ origin, chat: chat.optional(), message_id: id.optional() }).optional(),
  quote: z.object({ text, rich_texts: z.array(z.unknown()).optional() }).optional(),
  forward_origin: origin.optional(),
  new_chat_members: z.array(user).optional(),
  migrate_to_chat_id: id.optional(),
  migrate_from_chat_id: id.optional(),
});

const membership = z.object({
  status: z.string(),
  is_member: z.boolean().optional(),
  can_send_messages: z.boolean().optional(),
  until_date: z.number().optional(),
});

const totals = z.object({
  id: z.string(),
  options: z.array(z.object({ voter_count: z.number() })),
  total_voter_count: z.number(),
  is_closed: z.boolean(),
});

const update = z.object({
  update_id: id,
  message: sparse(message).optional(),
  edited_message: message.optional(),
  guest_message: message.extend({ guest_query_id: z.string() }).optional(),
  callback_query: z
    .object({ id: z.string(), from: user, data: optionalText, message: place.extend({ message_id: id }).optional() })
    .optional(),
  my_chat_member: z.object({ chat, from: user, old_chat_member: membership, new_chat_member: membership }).optional(),
  chat_member: z.object({ chat, old_chat_member: membership, new_chat_member: membership.extend({ user }) }).optional(),
  poll: totals.optional(),
  poll_answer: z
    .object({ poll_id: z.string(), user: user.optional(), voter_chat: chat.optional(), option_ids: z.array(id) })
    .optional(),
  stopped_message_generation: place.optional(),
});

export const updateSchema: z.ZodType<WireUpdate> = sparse(update);

export const connectionSchema = z.object({
  id: z.string(),
  user,
  is_enabled: z.boolean(),
  rights: z.object({ can_reply: z.boolean().optional() }).optional(),
  /** Where `rights` is missing. */
  can_reply: z.boolean().optional(),
});

const businessMessage = message.extend({
  business_connection_id: z.string(),
  sender_business_bot: z.unknown().optional(),
  is_from_offline: z.boolean().optional(),
});

export const businessUpdateSchema = z.object({
  update_id: id,
  business_connection: connectionSchema.optional(),
  business_message: businessMessage.optional(),
  edited_business_message: businessMessage.optional(),
  deleted_business_messages: z
    .object({ business_connection_id: z.string(), chat, message_ids: z.array(id) })
    .optional(),
});

export type WireConnection = z.output<typeof connectionSchema>;
export type WireBusinessUpdate = z.output<typeof businessUpdateSchema>;
export type WireUser = z.output<typeof user>;
export type WireFile = z.output<typeof file>;
export type WireChat = z.output<typeof chat>;
export type WireOrigin = z.output<typeof origin>;
export type WireMedia = z.output<typeof mediaSchema>;
export type WireContent = z.output<typeof content>;
export type WirePlace = z.output<typeof place>;
export type WireMessage = z.output<typeof message>;
export type WireMembership = z.output<typeof membership>;
export type WireTotals = z.output<typeof totals>;
export type WireUpdate = z.output<typeof update>;

export const BUSINESS_UPDATES: string[] = Object.keys(businessUpdateSchema.shape).slice(1);

/** The list is sticky at Telegram, so every poll names it. */
export const ALLOWED_UPDATES = [...Object.keys(update.shape).slice(1), ...BUSINESS_UPDATES] as Exclude<
  keyof (WireUpdate & WireBusinessUpdate),
  "update_id"
>[];
