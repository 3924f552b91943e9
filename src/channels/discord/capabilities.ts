import type { Capabilities, Destination } from "../../api/channel.ts";
import type { Client } from "./client.ts";
import type { Courier } from "./delivery.ts";
import { delivering } from "./delivery.ts";
import { publishMenu, showToast } from "./interactions.ts";
import { polls } from "./polls.ts";
import type { Method } from "./rest.ts";
import { restrict } from "./restrictions.ts";
import { admins, guildIdOf, mayWrite, rightsOf } from "./rights.ts";

const MAX_TYPING_CALLS = 8;

async function messageLink(client: Client, to: Destination, messageId: string): Promise<string> {
  const guild = to.kind === "private" ? "@me" : await guildIdOf(client, to.chat);
  return `https://discord.com/channels/${guild}/${await client.places.channelOf(to)}/${messageId}`;
}

export function discordCapabilities(connected: () => { client: Client; courier: Courier }): Partial<Capabilities> {
  const client = (): Client => connected().client;
  const call = async (to: Destination, method: Method, path: string): Promise<void> =>
    void (await delivering(to, connected().courier.call(to, method, path)));
  let typingCalls = 0;
  return {
    edit: (...args) => connected().courier.edit(...args),
    delete: (to, id) => call(to, "DELETE", `/messages/${id}`),
    // Escaping leaves dots, and two would lead up the path.
    react: (to, id, emoji) =>
      call(to, "PUT", `/messages/${id}/reactions/${encodeURIComponent(emoji.replaceAll(".", "_"))}/@me`),
    pin: (to, id, pinned) => call(to, pinned ? "PUT" : "DELETE", `/messages/pins/${id}`),
    async typing(to) {
      // In a rush, answers need the overall rate more.
      if (typingCalls >= MAX_TYPING_CALLS) return;
      typingCalls++;
      await call(to, "POST", "/typing").finally(() => typingCalls--);
    },
    poll: polls(connected),
    restrict: (to, ...args) => delivering(to, restrict(client(), to, ...args)),
    members: { admins: (chat) => admins(client(), chat), rightsOf: (chat, user) => rightsOf(client(), chat, user) },
    messageLink: (to, id) => messageLink(client(), to, id).catch(() => undefined),
    mayWrite: (to) => mayWrite(client(), to),
    buttons: { answer: (pressId, toast) => showToast(client(), pressId, toast) },
    menu: (entries, audience) => publishMenu(client(), entries, audience),
    deleteOnlyOwnInPrivate: true,
    forms: true,
    voice: { formats: ["opus"] },
  };
}
