// On QQ another bot looks like a member, but it answers each of our answers, and never tires.

import { LRUCache } from "lru-cache";
import type { Destination } from "../../api/channel.ts";
import type { Message } from "../../api/events.ts";
import { MINUTE, SECOND } from "../../lib/time.ts";
import { placeKey } from "./wire.ts";

/** How many rounds in a row make a loop, by how soon each comes back. A slower round starts the count again. */
const ROUNDS = [
  { withinMs: 5 * SECOND, count: 20 },
  { withinMs: 30 * SECOND, count: 50 },
  { withinMs: 3 * MINUTE, count: 100 },
];
const LOOP = 100;
/** Long enough for all the parts of one answer. A bot that gets no answer has nothing to answer. */
const BREAK = 30 * SECOND;

interface Rally {
  score: number;
  lastId: string;
  lastAt: number;
  breakUntil: number;
}

export class LoopGuard {
  readonly #answers = new LRUCache<string, { at: number; replyTo?: string }>({ max: 2000 });
  readonly #rallies = new LRUCache<string, Rally>({ max: 2000 });

  noteSent(to: Destination, replyTo: string | undefined, at: number = Date.now()): void {
    this.#answers.set(placeKey(to), { at, replyTo: replyTo ?? this.#answers.get(placeKey(to))?.replyTo });
  }

  /** Counts a message, and says whether its sender is to be taken for a bot. */
  isLooping(place: Destination, message: Message<string>, now: number = Date.now()): boolean {
    const { id, sender, text, command, mentionsMe, replyTo } = message;
    // People go through menus quickly.
    if (command || /^\d{1,3}$/.test(text)) return false;
    const key = `${placeKey(place)}:${sender.id}`;
    const rally = this.#rallies.get(key) ?? { score: 0, lastId: id, lastAt: now, breakUntil: 0 };
    if (now < rally.breakUntil) return true;
    const answer = this.#answers.get(placeKey(place));
    const isForUs = place.kind === "private" || mentionsMe || replyTo?.fromMe || answer?.replyTo === rally.lastId;
    let { score } = rally;
    if (answer && answer.at >= rally.lastAt && isForUs) {
      const pace = ROUNDS.find(({ withinMs }) => now - answer.at <= withinMs);
      score = pace ? score + LOOP / pace.count : 0;
    } else if (now - rally.lastAt > 3 * MINUTE) score = 0;
    const isLoop = score >= LOOP;
    this.#rallies.set(key, {
      score: isLoop ? 0 : score,
      lastId: id,
      lastAt: now,
      breakUntil: isLoop ? now + BREAK : 0,
    });
    return isLoop;
  }
}
