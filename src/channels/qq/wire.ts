// What OneBot programs send. They disagree on which ids are numbers, and on which fields they leave out.

import * as z from "zod";
import type { Destination } from "../../api/channel.ts";
import { storable } from "../../lib/text/clip.ts";

export interface Segment {
  type: string;
  data: Record<string, unknown>;
}

const CQ_CODE = /\[CQ:([^[\]]*)\]/;
const ESCAPES: Record<string, string> = { "&amp;": "&", "&#91;": "[", "&#93;": "]", "&#44;": "," };

function unescaped(text: string): string {
  return text.replace(/&(?:amp|#91|#93|#44);/g, (found) => ESCAPES[found] ?? found);
}

export function textSegment(text: string): Segment {
  return { type: "text", data: { text } };
}

/** Splits first and unescapes after, so that a code which a member has typed stays text. */
export function parseCq(message: string): Segment[] {
  return message.split(CQ_CODE).flatMap((part, index) => {
    if (index % 2 === 0) return part ? textSegment(unescaped(part)) : [];
    const [type = "", ...fields] = part.split(",");
    const pairs = fields.map((field) => field.split("=")).map(([name, ...rest]) => [name, unescaped(rest.join("="))]);
    return { type, data: Object.fromEntries(pairs) };
  });
}

/** Empty where the segment has no such value. */
export function field({ data }: Segment, name: string): string {
  const value = data[name];
  return typeof value === "string" || typeof value === "number" ? storable(String(value)) : "";
}

/** What is the same in a message's words wherever they are read back. */
export function bareWords(segments: Segment[]): string {
  const texts = segments.filter(({ type }) => type === "text").map((segment) => field(segment, "text"));
  return texts.join("").replace(/\s+/g, "");
}

/** A list without those of its items that are malformed. */
function listOf<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z.array(z.unknown()).transform((items) => items.flatMap((one) => item.safeParse(one).data ?? []));
}

const id = z.union([z.int(), z.string().regex(/^-?\d{1,20}$/)]).transform(String);
const maybeId = id.optional().catch(undefined);
const text = z.string().transform(storable).catch("");
const maybeNumber = z.int().optional().catch(undefined);
const segments = z.union([
  z.string().transform(parseCq),
  listOf(z.object({ type: z.string(), data: z.record(z.string(), z.unknown()).catch({}) })),
]);
const person = z.object({ nickname: text, card: text, role: text });
const sender = person.catch({ nickname: "", card: "", role: "" });

export interface WirePerson {
  nickname: string;
  /** Their name in one group. */
  card: string;
  role: string;
}

export interface WireMember extends WirePerson {
  user_id: string;
  is_robot: boolean;
  shut_up_timestamp?: number;
}

export interface WireGroup {
  group_id: string;
  group_name: string;
  group_all_shut?: number;
}

export interface WireMessage {
  message_id: string;
  message_type: "group" | "private";
  /** "group" in a temporary chat. */
  sub_type: string;
  /** In seconds. */
  time: number;
  user_id: string;
  group_id?: string;
  sender: WirePerson & { group_id?: string };
  message: Segment[];
}

export interface WireNotice {
  notice_type: string;
  sub_type: string;
  user_id: string;
  group_id?: string;
  operator_id?: string;
  message_id?: string;
  duration?: number;
  file?: Record<string, unknown>;
}

export interface WireRequest {
  request_type: string;
  sub_type: string;
  user_id: string;
  group_id?: string;
  flag: string | number;
}

/** One message inside a merged forward. */
export interface WireNode {
  name: string;
  content: Segment[];
}

export const memberSchema: z.ZodType<WireMember> = person.extend({
  user_id: id,
  is_robot: z.boolean().catch(false),
  shut_up_timestamp: maybeNumber,
});
export const groupSchema: z.ZodType<WireGroup> = z.object({
  group_id: id,
  group_name: text,
  group_all_shut: maybeNumber,
});
export const messageSchema: z.ZodType<WireMessage> = z.object({
  message_id: id,
  message_type: z.enum(["group", "private"]),
  sub_type: text,
  time: z.uint32(),
  user_id: id,
  group_id: maybeId,
  sender: person.extend({ group_id: maybeId }).catch({ nickname: "", card: "", role: "" }),
  message: segments,
});
export const noticeSchema: z.ZodType<WireNotice> = z.object({
  notice_type: z.string(),
  sub_type: text,
  user_id: id.catch("0"),
  group_id: maybeId,
  operator_id: maybeId,
  message_id: maybeId,
  duration: maybeNumber,
  file: z.record(z.string(), z.unknown()).optional().catch(undefined),
});
export const requestSchema: z.ZodType<WireRequest> = z.object({
  request_type: z.string(),
  sub_type: text,
  user_id: id,
  group_id: maybeId,
  flag: z.union([z.string(), z.number()]),
});

export const nodesSchema: z.ZodType<WireNode[]> = listOf(
  z.union([
    z.object({ sender, message: segments }).transform((node) => ({ name: nameOf(node.sender), content: node.message })),
    z.object({ sender, content: segments }).transform((node) => ({ name: nameOf(node.sender), content: node.content })),
    z
      .object({ data: z.object({ nickname: text, content: segments }) })
      .transform(({ data }) => ({ name: data.nickname, content: data.content })),
  ]),
);

/** What each call that is read answers with. */
export interface Answers {
  get_login_info: { user_id: string; nickname: string };
  get_version_info: { app_name: string; app_version: string };
  get_status: { online: boolean };
  get_group_list: WireGroup[];
  get_group_info: WireGroup;
  get_group_member_info: WireMember;
  get_group_member_list: WireMember[];
  get_stranger_info: WirePerson;
  get_msg: WireMessage;
  get_group_msg_history: WireMessage[];
  get_friend_msg_history: WireMessage[];
  get_forward_msg: WireNode[];
  get_record: WireFile;
  get_group_file_url: WireFile;
  get_private_file_url: WireFile;
}

export interface WireFile {
  url: string;
  base64: string;
}

const history = z.object({ messages: listOf(messageSchema).catch([]) }).transform(({ messages }) => messages);
const file = z.object({ url: text, base64: z.string().catch("") });
/** The standard names its writer only under `sender`. */
const fetchedMessage = z
  .looseObject({ sender: z.looseObject({}) })
  .transform((message): unknown => ({ user_id: message.sender.user_id, ...message }))
  .pipe(messageSchema);

export const ANSWERS: { [Action in keyof Answers]: z.ZodType<Answers[Action]> } = {
  get_login_info: z.object({ user_id: id.catch("0"), nickname: text }),
  get_version_info: z.object({ app_name: text, app_version: text }),
  get_status: z.object({ online: z.boolean().catch(true) }),
  get_group_list: listOf(groupSchema),
  get_group_info: groupSchema,
  get_group_member_info: memberSchema,
  get_group_member_list: listOf(memberSchema),
  get_stranger_info: person,
  get_msg: fetchedMessage,
  get_group_msg_history: history,
  get_friend_msg_history: history,
  get_forward_msg: z
    .object({ messages: nodesSchema.optional(), message: nodesSchema.optional() })
    .transform(({ messages, message }) => messages ?? message ?? []),
  get_record: file,
  get_group_file_url: file,
  get_private_file_url: file,
};

export function nameOf({ card, nickname }: WirePerson): string {
  return card.trim() || nickname.trim();
}

export function isAdminRole({ role }: WirePerson): boolean {
  return role === "owner" || role === "admin";
}

/** A group and a person may have the same number. */
export function placeKey({ kind, chat }: Destination): string {
  return `${kind}:${chat}`;
}

/** A chat as a call names it. */
export function addressed({ kind, chat }: Destination): object {
  return { [kind === "group" ? "group_id" : "user_id"]: Number(chat) };
}
