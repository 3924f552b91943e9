// Whose messages are screened. They are kept in several short lists, since every message reads its sender's.
import { type Chat, DAY, type Erasure, isErased } from "skald-bot/plugin";
import { changeList, keepOnly } from "./stored.ts";

const LISTS = 32;
const PER_LIST = 100;
const WATCHED_FOR = 30 * DAY;
const FIRST_MESSAGES = 3;

export interface Newcomer {
  memberId: number;
  /** When they joined. */
  at: number;
  /** The channel's ids of their first messages, whose edits are screened too. */
  messageIds: number[];
  modelCalls: number;
}

function change<Result>(chat: Chat, memberId: number, revise: (list: Newcomer[]) => Result): Promise<Result> {
  return changeList(chat, `newcomers ${Math.abs(memberId) % LISTS}`, (list: Newcomer[]) => {
    keepOnly(list, ({ at }) => Date.now() - at < WATCHED_FOR);
    return revise(list);
  });
}

/** Undefined for someone who is not watched. */
export function withNewcomer<Result>(
  chat: Chat,
  id: number,
  use: (one: Newcomer) => Result,
): Promise<Result | undefined> {
  return change(chat, id, (list) => {
    const newcomer = list.find(({ memberId }) => memberId === id);
    return newcomer && use(newcomer);
  });
}

export function watch(chat: Chat, memberId: number): Promise<void> {
  return change(chat, memberId, (list) => {
    keepOnly(list, (one) => one.memberId !== memberId);
    if (list.push({ memberId, at: Date.now(), messageIds: [], modelCalls: 0 }) > PER_LIST) list.shift();
  });
}

export function stopWatching(chat: Chat, memberId: number): Promise<void> {
  return change(chat, memberId, (list) => keepOnly(list, (one) => one.memberId !== memberId));
}

/** Whether a message is among its sender's first. A new one is counted. */
export async function isAmongFirst(chat: Chat, memberId: number, messageId: number, isNew: boolean): Promise<boolean> {
  const isAmong = await withNewcomer(chat, memberId, ({ messageIds }) => {
    if (isNew && messageIds.length < FIRST_MESSAGES && !messageIds.includes(messageId)) messageIds.push(messageId);
    return messageIds.includes(messageId);
  });
  return isAmong ?? false;
}

/** A newcomer who is forgotten stays watched, by id alone, or /forgetme would be a way round the screening. */
export async function eraseNewcomers(chat: Chat, erasure: Erasure): Promise<void> {
  const { memberId } = erasure;
  if (memberId !== undefined) return void (await withNewcomer(chat, memberId, (one) => one.messageIds.splice(0)));
  for (const [key] of await chat.storage.list("newcomers "))
    await changeList(chat, key, (list: Newcomer[]) => keepOnly(list, (one) => !isErased(erasure, one)));
}
