import type { TurnResult } from "../api/contract.ts";
import { NO_USAGE } from "../api/model.ts";
import type { Job } from "../inbox/job.ts";
import { FairSlots } from "../lib/fair-slots.ts";
import type { LocalModel } from "../models/local/index.ts";
import type { Question } from "./question.ts";
import type { TurnNeeds, TurnProgress } from "./run.ts";
import { TurnRun } from "./run.ts";

export const FRESH_TURN: TurnProgress = { rounds: [], usage: NO_USAGE, standing: {} };

/** Runs turns. One takes a global slot only when its conversation is ready for it, and free slots go round the chats. */
export class Turns {
  readonly #slots: FairSlots<number>;
  /** Apart, so that groups on their own keys do not wait for the model on this machine. */
  readonly #localSlots: FairSlots<number>;

  constructor(
    private readonly needs: TurnNeeds & { local: LocalModel },
    concurrency: () => number,
  ) {
    this.#slots = new FairSlots(concurrency);
    this.#localSlots = new FairSlots(() => Math.min(concurrency(), needs.local.limits.turns));
  }

  /** How many turns wait for a slot behind another of their own chat. */
  get backlog(): number {
    return this.#slots.backlog + this.#localSlots.backlog;
  }

  /** Runs the turn and stores its answer, or a notice. That finishes the job, unless it is a timer's. */
  async run(job: Job, question: Question): Promise<TurnResult> {
    const progress = job.progress<TurnProgress>() ?? structuredClone(FRESH_TURN);
    if (progress.result) return progress.result;
    const turn = new TurnRun(this.needs, job, question, progress);
    const slots = this.needs.models.isLocalIn(job.conversation) ? this.#localSlots : this.#slots;
    return turn.run((work) => slots.run(job.conversation.chatId, job.signal, work));
  }
}
