// Members' rights, and what the bot does in a chat besides talking.

import type { Capabilities, ChannelState, Destination } from "../../api/channel.ts";
import { refused } from "../../api/channel.ts";
import type { MemberRights } from "../../api/group.ts";
import { SECOND } from "../../lib/time.ts";
import type { Account } from "./account.ts";
import { hashIn, idOf, Ledger } from "./ledger.ts";
import { Refusal, unanswered } from "./link.ts";
import { addressed, isAdminRole, nameOf, type WireMember } from "./wire.ts";

/** QQ has no longer mute, and none without an end. */
const MOST_MUTE_MINUTES = 30 * 24 * 60;
/** Reactions are code points, but QQ has this heart only among its own faces. */
const OWN_FACES = new Map([["❤", 66]]);

/** Undefined for someone who is not in the group. */
async function memberOf({ link }: Account, group: string, user: string): Promise<WireMember | undefined> {
  const params = { group_id: Number(group), no_cache: true };
  const member = await link.ask("get_group_member_info", { ...params, user_id: Number(user) }).catch(unanswered);
  // A stranger fails the call just as an outage does, and the list tells the two apart.
  return member?.role
    ? member
    : (await link.ask("get_group_member_list", params)).find(({ user_id }) => user_id === user);
}

export async function isAdmin(account: Account, group: string, user: string): Promise<boolean> {
  const member = await memberOf(account, group, user);
  return member !== undefined && isAdminRole(member);
}

export async function mayWrite(account: Account, to: Destination): Promise<boolean | undefined> {
  const me = to.kind === "group" ? await memberOf(account, to.chat, account.me.id) : undefined;
  if (!me) return undefined;
  if ((me.shut_up_timestamp ?? 0) * SECOND > Date.now()) return false;
  if (isAdminRole(me)) return true;
  const { group_all_shut } = await account.link.ask("get_group_info", { ...addressed(to), no_cache: true });
  return group_all_shut === undefined ? undefined : group_all_shut === 0;
}

async function act(account: Account, action: string, params: object): Promise<void> {
  try {
    await account.link.call(action, params);
  } catch (error) {
    throw error instanceof Refusal && (await account.checkOnline()) ? refused(error.message) : error;
  }
}

function reactionOf(emoji: string): number {
  const [sign] = /^\p{Extended_Pictographic}/u.exec(emoji) ?? [];
  if (!sign) throw refused("that is no emoji");
  return OWN_FACES.get(sign) ?? sign.codePointAt(0) ?? 0;
}

export function groupCapabilities(needs: {
  account(): Account;
  state(): ChannelState;
}): Pick<Capabilities, "delete" | "react" | "pin" | "restrict" | "members" | "mayWrite"> {
  /** These calls name no chat, and a hash may have passed to another message, in another chat too. */
  async function aimedAt(to: Destination, id: string): Promise<{ message_id: number }> {
    const [account, hash] = [needs.account(), hashIn(id)];
    const wire = await account.target(to, hash);
    if (!wire && !(await account.checkOnline())) throw new Error("the QQ account is offline");
    const latest = wire && ((await new Ledger(needs.state(), to).latest(hash)) ?? { hash, time: wire.time });
    if (!latest || idOf(latest) !== id) throw refused("QQ no longer knows that message");
    return { message_id: Number(hash) };
  }

  function requireGroup({ kind }: Destination): void {
    if (kind !== "group") throw refused("QQ has that only in groups");
  }

  return {
    delete: async (to, id) => act(needs.account(), "delete_msg", await aimedAt(to, id)),
    async react(to, id, emoji) {
      requireGroup(to);
      const [account, code, target] = [needs.account(), String(reactionOf(emoji)), await aimedAt(to, id)];
      await (account.flavour === "lagrange"
        ? act(account, "set_group_reaction", { ...addressed(to), ...target, code, is_add: true })
        : act(account, "set_msg_emoji_like", { ...target, emoji_id: code, set: true }));
    },
    async pin(to, id, pinned) {
      requireGroup(to);
      await act(needs.account(), pinned ? "set_essence_msg" : "delete_essence_msg", await aimedAt(to, id));
    },
    async restrict(to, member, how, minutes) {
      const target = { ...addressed(to), user_id: Number(member.id) };
      if (how === "unban" || (how === "ban" && minutes !== undefined))
        throw refused("on QQ a ban lasts until an admin takes the member off the group's blacklist");
      if (how === "ban") return act(needs.account(), "set_group_kick", { ...target, reject_add_request: true });
      const duration = how === "mute" ? 60 * Math.min(Math.ceil(minutes ?? Infinity), MOST_MUTE_MINUTES) : 0;
      await act(needs.account(), "set_group_ban", { ...target, duration });
    },
    members: {
      async admins(chat) {
        const members = await needs
          .account()
          .link.ask("get_group_member_list", { group_id: Number(chat), no_cache: true });
        return members.filter(isAdminRole).map((member) => ({
          id: member.user_id,
          name: nameOf(member),
          kind: member.is_robot || member.user_id === needs.account().me.id ? "bot" : "user",
        }));
      },
      rightsOf: async (chat, user): Promise<MemberRights> =>
        (await isAdmin(needs.account(), chat, user))
          ? { isAdmin: true, rights: ["pin", "delete", "restrict"] }
          : { isAdmin: false, rights: [] },
    },
    mayWrite: (to) => mayWrite(needs.account(), to),
  };
}
