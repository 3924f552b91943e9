import { type Chat, changeStored } from "skald-bot/plugin";

export function changeList<Item, Result>(chat: Chat, key: string, revise: (items: Item[]) => Result): Promise<Result> {
  return changeStored<Item[], Result>(chat, key, [], revise);
}

export function keepOnly<Item>(items: Item[], stays: (item: Item) => boolean): void {
  items.splice(0, items.length, ...items.filter(stays));
}
