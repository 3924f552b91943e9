// What happens in a chat besides talk.

import type { ChatEvent } from "../../api/events.ts";
import { HOUR, SECOND } from "../../lib/time.ts";
import { fileNameOf } from "./files.ts";
import { mayWrite } from "./group.ts";
import { idOf } from "./ledger.ts";
import { unanswered } from "./link.ts";
import { entryNamed, type Reading } from "./messages.ts";
import { field, type Segment, type WireMessage, type WireNotice } from "./wire.ts";

export const UPLOADS: string[] = ["group_upload", "offline_file"];

/** A mute of the whole group has no end, and its lifting may be missed. */
const MUTED_WITH_ALL = HOUR;
const UPLOAD_SECONDS = 60;

async function muting({ account, place }: Reading, notice: WireNotice): Promise<ChatEvent<string> | undefined> {
  const { user_id, sub_type, duration = 0 } = notice;
  const isAll = user_id === "0";
  if (!isAll && user_id !== account.me.id) return undefined;
  if (sub_type === "lift_ban") return { type: "muted", until: 0 };
  if (isAll && (await mayWrite(account, place).catch(unanswered))) return undefined;
  return { type: "muted", until: Date.now() + (isAll ? MUTED_WITH_ALL : duration * SECOND) };
}

export async function readNotice(reading: Reading, notice: WireNotice): Promise<ChatEvent<string> | undefined> {
  const { account, place } = reading;
  const { user_id, operator_id = "0", sub_type, message_id } = notice;
  const isMe = user_id === account.me.id;
  switch (notice.notice_type) {
    case "group_recall":
    case "friend_recall": {
      const entry = message_id && (await entryNamed(reading, message_id));
      return entry ? { type: "deleted", messageIds: [idOf(entry)] } : undefined;
    }
    case "group_increase":
      return isMe
        ? { type: "added", by: await account.person(place, operator_id) }
        : { type: "joined", members: [await account.person(place, user_id)] };
    case "group_decrease":
      return isMe || sub_type === "kick_me" || sub_type === "disband" ? { type: "removed" } : undefined;
    case "group_ban":
      return muting(reading, notice);
    default:
      return undefined;
  }
}

/** An upload as a message. Most programs also report it as one, and that is taken, so that it counts once. */
export async function uploadOf({ account, place }: Reading, notice: WireNotice): Promise<WireMessage> {
  const { user_id, file: data = {} } = notice;
  const file: Segment = { type: "file", data: { ...data, file_hash: data.hash } };
  const time = Math.floor(Date.now() / SECOND);
  const isIt = (wire: WireMessage): boolean =>
    wire.user_id === user_id &&
    wire.time > time - UPLOAD_SECONDS &&
    wire.message.some((segment) => segment.type === "file" && fileNameOf(segment) === field(file, "name"));
  const latest = await account.latest(place, 20).catch(unanswered);
  return (
    latest?.findLast(isIt) ?? {
      // Past 32 bits, so that no message has it.
      message_id: String(Math.round((performance.timeOrigin + performance.now()) * SECOND)),
      message_type: place.kind === "group" ? "group" : "private",
      sub_type: "",
      time,
      user_id,
      sender: { nickname: "", card: "", role: "" },
      message: [file],
    }
  );
}
