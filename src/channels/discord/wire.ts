// As much of Discord's objects as the channel reads. Ids are snowflakes: 64 bits, ordered by time, and always text.

import * as z from "zod";

const EPOCH = 1_420_070_400_000;

export const snowflake = z.string().regex(/^\d{1,20}$/);

/** The lowest id that something made at this time can have. */
export function snowflakeAt(time: number): string {
  return String(BigInt(Math.max(0, Math.floor(time) - EPOCH)) << 22n);
}

export function timeOf(id: string): number {
  return Number(BigInt(id) >> 22n) + EPOCH;
}

export function isAfter(id: string, other: string): boolean {
  return BigInt(id) > BigInt(other);
}

export function later(id: string, other: string): string {
  return isAfter(id, other) ? id : other;
}

const list = <Item extends z.ZodType>(item: Item) => z.array(item).default([]);
const text = z.string().nullish();
const permissions = z.string().regex(/^\d+$/);

export const identified = z.object({ id: snowflake });

export const userSchema = identified.extend({ username: z.string(), global_name: text, bot: z.boolean().optional() });

const membership = z.object({ nick: text, roles: list(snowflake), communication_disabled_until: text });
export const memberSchema = membership.extend({ user: userSchema });

export const channelSchema = identified.extend({
  type: z.number(),
  name: text,
  guild_id: snowflake.optional(),
  parent_id: snowflake.nullish(),
  last_message_id: snowflake.nullish(),
  recipients: list(userSchema),
  permission_overwrites: list(identified.extend({ allow: permissions, deny: permissions })),
});

export const guildSchema = identified.extend({
  name: z.string(),
  owner_id: snowflake,
  roles: list(
    identified.extend({ name: z.string(), permissions, tags: z.object({ bot_id: snowflake.optional() }).nullish() }),
  ),
});

export const arrivalSchema = guildSchema.extend({
  joined_at: z.iso.datetime({ offset: true }),
  system_channel_id: snowflake.nullish(),
  channels: list(channelSchema),
  threads: list(channelSchema),
});

const attachment = identified.extend({
  filename: z.string(),
  url: z.string(),
  size: z.number(),
  content_type: text,
  duration_secs: z.number().nullish(),
});

const poll = z.object({
  question: z.object({ text }),
  answers: list(z.object({ answer_id: z.number(), poll_media: z.object({ text }) })),
  allow_multiselect: z.boolean().optional(),
  results: z
    .object({ is_finalized: z.boolean(), answer_counts: list(z.object({ id: z.number(), count: z.number() })) })
    .nullish(),
});

const content = z.object({
  content: z.string().default(""),
  flags: z.number().default(0),
  attachments: list(attachment),
  embeds: list(z.object({ type: text, title: text, description: text })),
  sticker_items: list(z.object({ name: z.string() })),
  mentions: list(userSchema.extend({ member: membership.optional() })),
  poll: poll.optional(),
});

const post = content.extend({
  id: snowflake,
  type: z.number(),
  channel_id: snowflake,
  author: userSchema,
  member: membership.optional(),
  webhook_id: snowflake.optional(),
  edited_timestamp: text,
  message_reference: z.object({ message_id: snowflake.optional() }).nullish(),
  message_snapshots: list(z.object({ message: content })),
});

export const messageSchema = post.extend({ referenced_message: post.nullish() });

export const deletionSchema = z.object({ channel_id: snowflake, id: snowflake.optional(), ids: list(snowflake) });

export const voteSchema = z.object({
  user_id: snowflake,
  message_id: snowflake,
  guild_id: snowflake.optional(),
  answer_id: z.number(),
});

const field = z.object({ custom_id: text, label: text, value: text });
const row = z.object({ components: list(field), component: field.optional() });

export const interactionSchema = identified.extend({
  type: z.number(),
  token: z.string(),
  channel_id: snowflake,
  member: memberSchema.optional(),
  user: userSchema.optional(),
  message: identified.extend({ components: list(row) }).optional(),
  data: z.object({
    name: text,
    options: list(z.object({ value: z.unknown().optional() })),
    resolved: z.object({ users: z.record(z.string(), userSchema).optional() }).optional(),
    custom_id: text,
    values: list(z.string()),
    components: list(row),
  }),
});

export const readySchema = z.object({
  session_id: z.string(),
  resume_gateway_url: z.string(),
  guilds: list(identified),
});

export const gatewaySchema = z.object({
  url: z.string(),
  session_start_limit: z.object({ remaining: z.number(), reset_after: z.number() }),
});

export const applicationSchema = identified.extend({ flags: z.number().default(0) });

export type WireUser = z.infer<typeof userSchema>;
export type WireMember = z.infer<typeof memberSchema>;
export type WireChannel = z.infer<typeof channelSchema>;
export type WireGuild = z.infer<typeof guildSchema>;
export type WireArrival = z.infer<typeof arrivalSchema>;
export type WireContent = z.infer<typeof content>;
export type WirePost = z.infer<typeof post>;
export type WireMessage = z.infer<typeof messageSchema>;
export type WireVote = z.infer<typeof voteSchema>;
export type WireInteraction = z.infer<typeof interactionSchema>;
