// How often one member may ask, over all chats. Operators are exempt.

import type { Sender } from "../api/events.ts";
import { MINUTE } from "../lib/time.ts";
import type { Store } from "../store/index.ts";
import type { Conversation } from "./conversation.ts";
import { isOperator } from "./rights.ts";

/** Each as a multiple of `USER_TURNS_PER_MINUTE`, with so many minutes' worth at once. */
const QUOTAS = {
  turns: { times: 1, minutes: 1 },
  // These cost no tokens, but their replies use up the chat's share of its platform's rate.
  commands: { times: 1, minutes: 3 },
  presses: { times: 6, minutes: 1 },
};

/** `at` is when the member did it, so that what piled up while the bot was down is not taken for a flood. */
export function takeQuota(
  { limits }: Store,
  { config }: Conversation,
  use: { kind: keyof typeof QUOTAS; sender: Sender; at: number },
): Promise<boolean> {
  const { times, minutes } = QUOTAS[use.kind];
  const perMinute = isOperator(use.sender, config) ? 0 : config.USER_TURNS_PER_MINUTE;
  const rate = { count: perMinute * times * minutes, ms: minutes * MINUTE };
  return limits.tryTake(`${use.kind}:${use.sender.id}`, rate, { at: use.at });
}

/** True once a minute. */
export function mayWarn({ limits }: Store, { chatId }: Conversation, sender: Sender): Promise<boolean> {
  return limits.once(`slow down:${chatId}:${sender.id}`, MINUTE);
}
