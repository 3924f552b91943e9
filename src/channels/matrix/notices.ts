// What the channel itself must tell a user. It does not know a chat's language, so it uses both.

import type { Content } from "./wire.ts";

function notice(english: string, chinese: string): Content {
  return { msgtype: "m.notice", body: `${english}\n${chinese}` };
}

export const UNREADABLE: Content = notice(
  "I could not decrypt your message, because its key has not reached me. Please send it again.",
  "我没有收到密钥，无法解密你的消息，请再发一次。",
);

/** In private the bot deletes what may hold a key, and has promised to. */
export const NOT_DELETED: Content = notice(
  "I may not delete messages in this room. Please delete yours, since it may hold a key.",
  "我在这个房间没有删除消息的权限。你的消息可能含有密钥，请自行删除。",
);
