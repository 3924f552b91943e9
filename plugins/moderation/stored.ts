import { type Chat, MINUTE } from "skald-bot/plugin";

/** Reads a stored list, lets `revise` change it in place and stores it again, with no other change in between. */
export function changeList<Item, Result>(chat: Chat, key: string, revise: (items: Item[]) => Result): Promise<Result> {
  return chat.exclusively(AbortSignal.timeout(5 * MINUTE), async () => {
    const items = (await chat.storage.get<Item[]>(key)) ?? [];
    const before = JSON.stringify(items);
    const result = revise(items);
    if (JSON.stringify(items) !== before)
      await (items.length ? chat.storage.set(key, items) : chat.storage.delete(key));
    return result;
  });
}

export function keepOnly<Item>(items: Item[], stays: (item: Item) => boolean): void {
  items.splice(0, items.length, ...items.filter(stays));
}
