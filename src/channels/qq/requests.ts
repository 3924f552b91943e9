// Invitations and friend requests. QQ bans accounts that accept them all, so a stranger's is left for a person.

import type { PlatformAccess } from "../../api/platform.ts";
import type { Account } from "./account.ts";
import { isAdmin } from "./group.ts";
import type { WireRequest } from "./wire.ts";

/** `groupOf` gives the group in which someone last wrote as an admin. They may need a private chat for its keys. */
export async function answerRequest(
  account: Account,
  { isListed, log }: PlatformAccess,
  { request_type, sub_type, user_id, group_id = "", flag }: WireRequest,
  groupOf: (user: string) => string | undefined,
): Promise<void> {
  const isFriend = request_type === "friend";
  // Who may join a group is for its admins to say.
  if (!isFriend && sub_type !== "invite") return;
  const theirGroup = groupOf(user_id);
  const isWelcome =
    isListed("operator", user_id) ||
    (isFriend ? theirGroup && (await isAdmin(account, theirGroup, user_id)) : isListed("group", group_id));
  const what = isFriend ? "a friend request" : `an invitation to qq:${group_id}`;
  if (!isWelcome) return log.info(`${what} from qq:${user_id} waits for an answer in QQ`);
  await account.link.call(isFriend ? "set_friend_add_request" : "set_group_add_request", {
    flag,
    approve: true,
    ...(!isFriend && { sub_type }),
  });
  log.info(`accepted ${what} from qq:${user_id}`);
}
