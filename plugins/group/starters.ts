// Who started each of a chat's latest polls. An older one can be closed only by an admin.
import { type Chat, changeStored, type Erasure, isErased } from "skald-bot/plugin";

const KEPT = 200;

export interface Starter {
  pollId: number;
  memberId: number;
  at: number;
}

/** Oldest first. */
export async function startersIn(chat: Chat): Promise<Starter[]> {
  return (await chat.storage.get<Starter[]>("starters")) ?? [];
}

function change(chat: Chat, revise: (starters: Starter[]) => Starter[]): Promise<void> {
  return changeStored<Starter[], void>(chat, "starters", [], (starters) => {
    starters.push(...revise(starters.splice(0)).slice(-KEPT));
  });
}

export function noteStarter(chat: Chat, pollId: number, memberId: number): Promise<void> {
  return change(chat, (starters) => [...starters, { pollId, memberId, at: Date.now() }]);
}

export function eraseStarters(erasure: Erasure, chat: Chat): Promise<void> {
  return change(chat, (starters) => starters.filter((starter) => !isErased(erasure, starter)));
}
