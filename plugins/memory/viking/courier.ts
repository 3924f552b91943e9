// Decides when each chat is synced. What there is to send is in the store, so a restart loses nothing.
import { pause, SECOND } from "skald-bot/plugin";
import type { Breaker } from "../breaker.ts";
import type { Memory } from "../memory.ts";
import { chatsInLedger } from "../store/ledger.ts";
import type { Accounts } from "./accounts.ts";
import { VikingError } from "./client.ts";
import { ChatSync, type Progress } from "./sync.ts";

/** Also gathers talk, so that it goes in batches. */
const LOOK_EVERY = 5 * SECOND;
/** How long a step may go on once other work waits for its chat's lock. */
const GRACE = 3 * SECOND;

export class Courier {
  readonly #due = new Set<number>();
  #latestStep: { chatId: number; controller: AbortController } | undefined;
  #round: Promise<void> | undefined;
  #looking: Promise<void> | undefined;

  constructor(
    private readonly memory: Memory,
    private readonly accounts: Accounts,
    private readonly breaker: Breaker,
  ) {}

  async #chatIds(): Promise<number[]> {
    return [...new Set([...(await this.memory.host.chatIds()), ...(await chatsInLedger(this.memory.db))])];
  }

  async start(): Promise<void> {
    const { stopping } = this.memory;
    stopping.addEventListener("abort", () => this.#latestStep?.controller.abort(stopping.reason));
    for (const id of await this.#chatIds()) this.soon(id);
    const look = async (): Promise<void> => {
      while (!stopping.aborted) {
        await this.#deliver();
        await pause(LOOK_EVERY, stopping);
      }
    };
    this.#looking = look();
  }

  async stopped(): Promise<void> {
    await Promise.all([this.#looking, this.#round]);
  }

  soon(chatId: number): void {
    this.#due.add(chatId);
  }

  now(chatId: number): void {
    this.soon(chatId);
    void this.#deliver();
  }

  makeWay(chatId: number): void {
    if (this.#latestStep?.chatId !== chatId) return;
    const { controller } = this.#latestStep;
    setTimeout(() => controller.abort(new Error("it was too slow")), GRACE).unref();
  }

  /** Tries every chat, paused or not, and resolves when nothing more can be sent for now. */
  async replay(): Promise<void> {
    this.breaker.reset();
    for (const id of await this.#chatIds()) {
      this.accounts.doubt(id);
      this.soon(id);
    }
    await this.#round;
    await this.#deliver();
  }

  async backlog(): Promise<number> {
    let total = 0;
    for (const id of await this.#chatIds()) {
      total += await new ChatSync(this.memory, this.accounts, await this.memory.host.chat(id)).backlog();
    }
    return total;
  }

  #deliver(): Promise<void> {
    this.#round ??= this.#goRound().finally(() => {
      this.#round = undefined;
    });
    return this.#round;
  }

  /** A chat with more to send goes to the back, so that one backlog holds up no other chat. */
  async #goRound(): Promise<void> {
    const waiting = new Set<number>();
    for (const id of this.#due) {
      if (this.memory.stopping.aborted || this.breaker.isPaused) break;
      this.#due.delete(id);
      const progress = await this.#step(id);
      if (progress === "more") this.#due.add(id);
      if (progress === "later") waiting.add(id);
    }
    for (const id of waiting) this.#due.add(id);
  }

  async #step(chatId: number): Promise<Progress> {
    const { memory, accounts, breaker } = this;
    try {
      const chat = await memory.host.chat(chatId);
      const sync = new ChatSync(memory, accounts, chat);
      const controller = new AbortController();
      this.#latestStep = { chatId, controller };
      const progress = await chat.exclusively(memory.stopping, () => sync.step(controller.signal));
      if (progress === "more") breaker.reset();
      return progress;
    } catch (err) {
      // A 409 is a path that the server is still working on.
      if (memory.stopping.aborted || (err instanceof VikingError && err.status === 409)) return "later";
      memory.host.log.warn({ chat: chatId, err }, "could not sync with OpenViking");
      accounts.doubt(chatId);
      breaker.failed(err);
      return "later";
    }
  }
}
