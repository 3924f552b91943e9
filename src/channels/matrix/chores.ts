// What must be done in the end, whatever fails or restarts meanwhile. It runs beside the sync, which it never holds up.

import { createHash } from "node:crypto";
import PQueue from "p-queue";
import { backoff, MINUTE, pause, SECOND } from "../../lib/time.ts";
import type { Account } from "./account.ts";
import { isRefusal, path, waitIn } from "./client.ts";
import type { Delivery } from "./delivery.ts";
import type { Moderation } from "./moderation.ts";
import type { Chore } from "./notes.ts";
import { UNREADABLE } from "./notices.ts";
import { markDirect } from "./rooms.ts";
import { MESSAGE } from "./wire.ts";

/** About a day of them. A refusal may pass too: a join can overtake its invitation, and rights can be given back. */
const MAX_ATTEMPTS = 150;
const AT_ONCE = 4;

export class Chores {
  readonly #queue = new PQueue({ concurrency: AT_ONCE });
  readonly #running = new Set<string>();

  constructor(
    private readonly account: Account,
    private readonly delivery: Delivery,
    private readonly moderation: Moderation,
  ) {}

  async run(signal: AbortSignal): Promise<void> {
    for (; !signal.aborted; await pause(SECOND, signal)) this.#startDue(signal);
    await this.#queue.onIdle();
  }

  #startDue(signal: AbortSignal): void {
    for (const [id, chore] of this.account.notes.list("chore")) {
      if ((chore.dueAt ?? Infinity) > Date.now() || this.#running.has(id)) continue;
      this.#running.add(id);
      this.#queue
        .add(async () => signal.aborted || this.#attempt(id, chore, signal))
        .catch((err: unknown) => this.account.log.warn({ err }, "could not record a chore"))
        .finally(() => this.#running.delete(id));
    }
  }

  async #attempt(id: string, chore: Chore, signal: AbortSignal): Promise<void> {
    const { notes, log } = this.account;
    const { type, room, attempts = 0 } = chore;
    let next: Chore | undefined;
    try {
      await this.#do(chore, signal);
    } catch (err) {
      if (signal.aborted) return;
      const givesUp = attempts >= MAX_ATTEMPTS && (type === "join" || isRefusal(err));
      log[attempts && !givesUp ? "debug" : "warn"](
        { room, err },
        `could not ${type}; ${givesUp ? "gave up" : "trying again"}`,
      );
      const wait = waitIn(err) ?? backoff(attempts, SECOND, 10 * MINUTE);
      next = givesUp ? undefined : { ...chore, attempts: attempts + 1, dueAt: Date.now() + wait };
    }
    if (notes.get("chore", id) === chore) await notes.save("chore", id, next);
  }

  async #do(chore: Chore, signal: AbortSignal): Promise<void> {
    const { client, notes } = this.account;
    const { room } = chore;
    if (chore.type === "join") {
      const invitation = notes.get("invitation", room);
      await client.call("POST", path`/join/${room}`, {}, { query: { via: chore.via }, signal, deadline: 3 * MINUTE });
      if (invitation?.isDirect) await markDirect(this.account, room, invitation.by);
    } else if (chore.type === "leave") await client.call("POST", path`/rooms/${room}/leave`, {}, { signal });
    else if (chore.type === "apologize") await this.#apologize(room, chore.session);
    else await this.moderation.lift(chore);
  }

  async #apologize(room: string, session: string): Promise<void> {
    const { notes, encryption } = this.account;
    const chat = notes.get("private", room)?.user;
    if (!chat || encryption.fault || !notes.get("locked", room)?.some((locked) => locked.session === session)) return;
    // Once for each key, however many messages were sent with it.
    const key = createHash("sha256").update(session).digest("hex");
    await this.delivery.post({ chat, kind: "private" }, room, MESSAGE, () => UNREADABLE, key);
  }
}
