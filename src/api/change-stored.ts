import { MINUTE } from "../lib/time.ts";
import type { Chat } from "./scope.ts";

const LOCK_PATIENCE = 5 * MINUTE;

/**
 * Reads a value of `chat.storage`, lets `revise` change it in place and stores it again, within `chat.exclusively`.
 * `empty` stands for a value that is not there, and takes no room.
 */
export function changeStored<Value, Result>(
  chat: Chat,
  key: string,
  empty: Value,
  revise: (value: Value) => Result | Promise<Result>,
): Promise<Result> {
  return chat.exclusively(AbortSignal.timeout(LOCK_PATIENCE), async () => {
    const value = (await chat.storage.get<Value>(key)) ?? structuredClone(empty);
    const before = JSON.stringify(value);
    const result = await revise(value);
    const after = JSON.stringify(value);
    if (after === before) return result;
    await (after === JSON.stringify(empty) ? chat.storage.delete(key) : chat.storage.set(key, value));
    return result;
  });
}
