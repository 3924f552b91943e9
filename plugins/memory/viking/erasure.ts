import type { Chat, Erasure } from "skald-bot/plugin";
import { type Ledger, UNSURE } from "../store/ledger.ts";
import { doubtChangedChunks } from "./chunks.ts";
import { EXTRACTED, PEERS, peerOf, SESSIONS } from "./layout.ts";

/** Notes what OpenViking must lose, even while it is down or switched off. Call it inside `chat.exclusively`. */
export async function queueErasure(chat: Chat, ledger: Ledger, { memberId, before }: Erasure): Promise<void> {
  const account = await ledger.account();
  if (!account) return;
  if (memberId === undefined && before === undefined) return ledger.abandonAccount(account);
  await doubtChangedChunks(chat, ledger);
  // A commit that was cut short may have left a session, and memories that we never heard of.
  const folders = memberId === undefined ? [SESSIONS] : [SESSIONS, `${PEERS}/${peerOf(memberId)}`, ...EXTRACTED];
  for (const uri of folders) await ledger.setCopy(uri, UNSURE);
}
