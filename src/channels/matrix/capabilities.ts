import type { Capabilities } from "../../api/channel.ts";
import { refused } from "../../api/channel.ts";
import type { Account } from "./account.ts";
import { serverOf } from "./account.ts";
import { delivering } from "./client.ts";
import type { Delivery } from "./delivery.ts";
import { linkTo } from "./html.ts";
import type { Moderation } from "./moderation.ts";
import { endContent, POLL_LIMITS, pollIdOf, startContent, totalsOf } from "./polls.ts";
import { adminsOf, mayWrite, rightsOf } from "./power.ts";
import { POLL_END, POLL_START } from "./wire.ts";

/** What there is once the channel has connected. */
export interface Connection {
  account: Account;
  delivery: Delivery;
  moderation: Moderation;
}

export function matrixCapabilities(connection: () => Connection): Partial<Capabilities> {
  const act = <Result>(work: (connected: Connection) => Promise<Result>): Promise<Result> =>
    delivering(Promise.resolve().then(connection).then(work));
  return {
    voice: { formats: ["opus", "mp3", "wav"] },
    edit: (...args) => act(({ delivery }) => delivery.edit(...args)),
    react: (...args) => act(({ delivery }) => delivery.react(...args)),
    delete: (...args) => act(({ delivery }) => delivery.delete(...args)),
    typing: (to) => act(({ delivery }) => delivery.typing(to)),
    pin: (to, id, pinned) =>
      act(async ({ delivery, moderation }) => moderation.pin(await delivery.roomOf(to, id), id, pinned)),
    restrict: ({ chat, kind }, { id }, how, minutes) =>
      act(({ moderation }) => {
        if (kind !== "group") throw refused("nobody can be restricted in a private chat");
        return moderation.restrict(chat, id, how, minutes);
      }),
    members: {
      admins: async (chat) => adminsOf(connection().account, chat),
      rightsOf: async (chat, user) => {
        const { account, delivery } = connection();
        return rightsOf(account, delivery.rooms.known({ chat, kind: "private" }) ?? chat, user);
      },
    },
    poll: {
      limits: POLL_LIMITS,
      send: (to, draft, options) =>
        act(async ({ delivery }) => {
          const { room, id } = await delivery.say(to, POLL_START, () => startContent(draft), options);
          return { messageId: id, pollId: pollIdOf(room, id) };
        }),
      close: (to, id) =>
        act(async ({ account, delivery }) => {
          const room = await delivery.roomOf(to, id);
          await delivery.post(to, room, POLL_END, () => endContent(id), `end-${id}`);
          return totalsOf(account, room, id);
        }),
    },
    messageLink(to, id) {
      const { account, delivery } = connection();
      const room = delivery.rooms.known(to);
      return room && `${linkTo(room, id)}?via=${encodeURIComponent(serverOf(account.me.id))}`;
    },
    async mayWrite(to) {
      const { account, delivery } = connection();
      const room = delivery.rooms.known(to);
      return room === undefined ? undefined : mayWrite(account, room);
    },
  };
}
