// Whether a measure may be taken. It is asked when one is proposed, and afresh at the press.
import type { Chat, MemberRights, Right, Sender } from "skald-bot/plugin";

export const ACTIONS = ["delete", "mute", "unmute", "ban"] as const;
export type Action = (typeof ACTIONS)[number];

export interface Measure {
  action: Action;
  /** Without them, a mute or a ban lasts until it is lifted. */
  minutes?: number;
}

export type Needed = Exclude<Right, "pin">;

export type Obstacle = "self" | "admin" | "unknown" | "unsupported" | "channel" | "removalOnly" | `bot_${Needed}`;

/** What the platform says of a target and of the bot. */
export interface Standing {
  target: Sender;
  rights?: MemberRights;
  bot?: MemberRights;
}

export function rightFor(action: Action): Needed {
  return action === "delete" ? "delete" : "restrict";
}

/** Without `members`, an admin could not be told from a target. */
export function canModerate(chat: Chat): boolean {
  return chat.kind === "group" && chat.can("members") && (chat.can("restrict") || chat.can("delete"));
}

export async function standingOf(chat: Chat, target: Sender): Promise<Standing> {
  const [rights, bot] = await Promise.all([chat.members.rightsOf(target.id), chat.members.rightsOf(chat.bot.id)]);
  return { target, rights, bot };
}

export function obstacleTo(
  { action, minutes }: Measure,
  { target, rights, bot }: Standing,
  chat: Chat,
): Obstacle | undefined {
  const right = rightFor(action);
  if (target.id === chat.bot.id) return "self";
  if (target.kind === "anonymous_admin" || rights?.isAdmin) return "admin";
  if (!chat.can(right)) return "unsupported";
  if (!rights || !bot) return "unknown";
  const takesTime = action === "mute" || action === "unmute" || minutes !== undefined;
  if (takesTime && target.kind === "channel") return "channel";
  if (takesTime && bot.removalOnly) return "removalOnly";
  return bot.rights.includes(right) ? undefined : `bot_${right}`;
}
