// What the bot does in a group besides talking.

import type { ChatPermissions } from "grammy/types";
import type { Capabilities, Destination } from "../../api/channel.ts";
import { DeliveryError } from "../../api/channel.ts";
import type { TelegramClient } from "./client.ts";
import { isRefusal } from "./client.ts";
import { addressed, aimedAt, delivering, replying } from "./delivery.ts";
import { admins, rightsOf } from "./members.ts";
import { totalsOf } from "./updates.ts";

/** A supergroup's id is this much below the number in its links. */
const SUPERGROUP_OFFSET = -1e12;
/** Telegram takes less than 30 seconds, or more than 366 days, to mean for ever. */
const RESTRICTION_MINUTES = { least: 1, most: 365 * 24 * 60 };

/** What is left out is denied, and all of them together lift a restriction. */
const PERMISSIONS: (keyof ChatPermissions)[] = [
  "can_send_messages",
  "can_send_audios",
  "can_send_documents",
  "can_send_photos",
  "can_send_videos",
  "can_send_video_notes",
  "can_send_voice_notes",
  "can_send_polls",
  "can_send_other_messages",
  "can_add_web_page_previews",
  "can_react_to_messages",
  "can_change_info",
  "can_invite_users",
  "can_edit_tag",
  "can_pin_messages",
  "can_manage_topics",
];

/** Basic groups and private chats have none. This form works for a supergroup's members, be it public or not. */
function messageLink({ chat, topic }: Destination, messageId: string): string | undefined {
  const number = SUPERGROUP_OFFSET - Number(chat);
  return number > 0 ? `https://t.me/c/${number}/${topic ? `${topic}/` : ""}${messageId}` : undefined;
}

function endOf(minutes: number | undefined): number | undefined {
  if (minutes === undefined) return undefined;
  const { least, most } = RESTRICTION_MINUTES;
  return Math.round(Date.now() / 1000 + 60 * Math.min(Math.max(minutes, least), most));
}

function restricting(
  ...[to, member, restriction, minutes]: Parameters<Capabilities["restrict"]>
): Parameters<TelegramClient["call"]>[0] {
  const chat_id = Number(to.chat);
  if (member.kind === "channel" || member.kind === "anonymous_admin") {
    if (restriction.endsWith("mute"))
      throw new DeliveryError({ kind: "refused" }, "a channel can be banned, but not muted");
    const target = { chat_id, sender_chat_id: Number(member.id) };
    return (api, signal) => api[restriction === "ban" ? "banChatSenderChat" : "unbanChatSenderChat"](target, signal);
  }
  const target = { chat_id, user_id: Number(member.id) };
  if (restriction === "ban")
    return (api, signal) => api.banChatMember({ ...target, until_date: endOf(minutes) }, signal);
  // Without the flag, Telegram removes a member who is present.
  if (restriction === "unban") return (api, signal) => api.unbanChatMember({ ...target, only_if_banned: true }, signal);
  const lifts = restriction === "unmute";
  const permissions = Object.fromEntries(PERMISSIONS.map((name) => [name, lifts]));
  return (api, signal) =>
    api.restrictChatMember({ ...target, permissions, until_date: lifts ? undefined : endOf(minutes) }, signal);
}

function polls(client: TelegramClient): Capabilities["poll"] {
  return {
    limits: { questionChars: 300, options: 12, optionChars: 100 },
    async send(to, { question, options, anonymous = false, multiple }, { replyTo }) {
      const poll = {
        ...addressed(to),
        question,
        options: options.map((text) => ({ text })),
        is_anonymous: anonymous,
        allows_multiple_answers: multiple,
        reply_parameters: replying(replyTo),
      };
      const sent = await delivering(
        client,
        client.call((api, signal) => api.sendPoll(poll, signal)),
      );
      return { messageId: String(sent.message_id), pollId: sent.poll.id };
    },
    close(to, id) {
      const closing = client.call((api, signal) => api.stopPoll(aimedAt(to, id), signal));
      // It works once, and an update has then brought the totals.
      const unlessClosed = (error: unknown) =>
        isRefusal(error, /already been closed/i) ? undefined : Promise.reject(error);
      return delivering(client, closing.then(totalsOf, unlessClosed));
    },
  };
}

export function groupCapabilities(
  client: TelegramClient,
): Pick<Capabilities, "pin" | "poll" | "restrict" | "members" | "messageLink"> {
  return {
    messageLink,
    poll: polls(client),
    members: {
      admins: (chat) => admins(client, Number(chat)),
      rightsOf: async (chat, user) => ({
        ...(await rightsOf(client, Number(chat), Number(user))),
        ...(Number(chat) > SUPERGROUP_OFFSET && { removalOnly: true }),
      }),
    },
    async pin(to, id, pinned) {
      const target = aimedAt(to, id);
      const pinning = client.call((api, signal) =>
        pinned
          ? api.pinChatMessage({ ...target, disable_notification: true }, signal)
          : api.unpinChatMessage(target, signal),
      );
      await delivering(client, pinning);
    },
    restrict: async (...args) => void (await delivering(client, client.call(restricting(...args)))),
  };
}
